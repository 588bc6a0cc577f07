"""VOSviewer's thesaurus file, which merges the spellings of an organisation in its own maps.

The file is tab-separated, with the columns `label` and `replace by`. VOSviewer ignores a label
whose replacement is empty, so a spelling that cannot be settled gets no line.
"""

import re
from collections import Counter, defaultdict
from pathlib import Path

import pandas as pd

from wildtext.common.errors import WildtextError
from wildtext.common.storage import replacing_file
from wildtext.matcher.text.lexicon import Role, fold, role_of
from wildtext.papers.ranking import Level, units

# The share of a spelling's uses that must name one unit.
_AGREEMENT = 2 / 3


def write_thesaurus(rows: pd.DataFrame, by: Level, path: Path) -> None:
    lines = [("label", "replace by"), *sorted(replacements(rows, by).items())]
    with replacing_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"{label}\t{name}\n" for label, name in lines)


def replacements(rows: pd.DataFrame, by: Level) -> dict[str, str]:
    """The name of the unit behind each of VOSviewer's labels, which are in lower case.

    Its label is the whole address for most databases, and the part before the first comma for Web
    of Science. Both are listed.
    """
    if by == "country":
        raise WildtextError("a thesaurus holds organisations; use --by institution or --by top")
    found = units(rows, by)
    names = _distinct_names(found.drop_duplicates("id"))
    uses = rows[["paper", "affiliation", "match_name"]].assign(id=found["id"]).fillna("")
    by_use: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for paper, address, name, id in uses[uses["affiliation"] != ""].itertuples(index=False):
        by_use[paper, address][id] = f"{name} {names.get(id, '')}"
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for (_, address), named in by_use.items():
        whole = _plain(address).lower().rstrip(".")
        first = whole.partition(",")[0].strip()
        votes[whole][_likeliest(whole, named)] += 1
        if first != whole:
            votes[first][_likeliest(first, named, must_resemble=True)] += 1
    settled = {}
    for label, counts in votes.items():
        id, count = counts.most_common(1)[0]
        if label and id and count >= _AGREEMENT * counts.total():
            settled[label] = names[id]
    return settled


def _likeliest(label: str, named: dict[str, str], must_resemble: bool = False) -> str:
    """Which of an address's units a label means: the one whose name has most of its words."""
    words = _words(label)
    shared = {
        id: [word for word in words if any(own.startswith(word) for own in _words(name))]
        for id, name in named.items()
    }
    best = max(shared, key=lambda id: len(shared[id]))
    # "Dept Chem" opens the addresses of many institutions, and names none.
    is_named = 2 * len(shared[best]) > len(words) or any(map(_is_proper, shared[best]))
    is_acronym = len(words) == len(named) == 1 and len(words[0]) < 7 and _is_proper(words[0])
    return best if is_named or is_acronym or not must_resemble else ""


def _is_proper(word: str) -> bool:
    return role_of(fold(word)) == Role.PROPER


def _distinct_names(found: pd.DataFrame) -> dict[str, str]:
    """VOSviewer would merge namesakes."""
    names = found["name"].map(_plain)
    names = names.mask(names.duplicated(keep=False), names + " (" + found["country"] + ")")
    names = names.mask(names.duplicated(keep=False), names + " (" + found["id"] + ")")
    return dict(zip(found["id"], names, strict=True))


def _plain(text: str) -> str:
    return " ".join(text.replace('"', "").split())


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.lower()) if len(word) > 2]
