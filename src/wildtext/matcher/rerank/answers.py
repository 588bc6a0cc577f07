"""From confidences to the answer for each string."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wildtext.matcher.index.directory import Directory
from wildtext.matcher.index.schema import Link
from wildtext.matcher.rerank.identified import Shown, with_identified
from wildtext.matcher.rerank.ranking import Ranker, Shortlist
from wildtext.matcher.results import Match, Result
from wildtext.matcher.search.queries import read_queries

MOST_RUNNERS_UP = 5
_LOWEST_SHOWN = 0.01


@dataclass(frozen=True)
class Policy:
    min_confidence: float
    add_parents: bool
    follow_successors: bool


def answers(
    ranker: Ranker,
    strings: Sequence[str],
    addresses: Sequence[str],
    directory: Directory,
    policy: Policy,
) -> list[Result]:
    queries = read_queries(ranker.index, strings, addresses)
    scored, confidence = ranker.rank(queries, strings)
    order = np.lexsort((-confidence, scored.string))
    # In a list of names, the nearest is shown however doubtful it is.
    is_best = np.diff(scored.string[order], prepend=-1) > 0
    order = order[(confidence[order] >= _LOWEST_SHOWN) | is_best & (ranker.similarity is not None)]
    is_mentioned = scored.first[order] >= 0
    quotes = queries.tokens.quotes(*(at[order[is_mentioned]] for at in (scored.first, scored.last)))

    shown: list[Shown] = [[] for _ in strings]
    columns = scored.string[order], scored.record[order], confidence[order].astype(float).round(4)
    for string, record, chance, has_quote in zip(
        *(c.tolist() for c in (*columns, is_mentioned)), strict=True
    ):
        evidence = next(quotes) if has_quote else " ".join(strings[string].split())
        shown[string].append((record, directory.match(record, chance, evidence)))
    most = 1 if ranker.is_exclusive else None
    return [
        answer(text, with_identified(text, own, directory), directory, policy, most)
        for text, own in zip(strings, shown, strict=True)
    ]


def given(
    text: str, records: Shortlist, source: str, directory: Directory, policy: Policy
) -> Result:
    """A person's correction or label, in place of the ranking."""
    shown = [(record, directory.match(record, chance, source)) for record, chance in records]
    return answer(text, shown, directory, policy)


def answer(
    text: str, shown: Shown, directory: Directory, policy: Policy, most: int | None = None
) -> Result:
    chosen = {n: match for n, match in shown[:most] if match.confidence >= policy.min_confidence}
    if policy.follow_successors:
        chosen = _successors(chosen, directory)
    if policy.add_parents:
        chosen = _with_parents(chosen, directory)
    others = [match for record, match in shown if record not in chosen][:MOST_RUNNERS_UP]
    return Result(text, "matched" if chosen else "none", tuple(chosen.values()), tuple(others))


def _successors(chosen: dict[int, Match], directory: Directory) -> dict[int, Match]:
    """Replace each record that has been merged or renamed with its last successors."""
    current: dict[int, Match] = {}
    for record, match in chosen.items():
        line = directory.reachable(record, Link.SUCCESSOR, while_inactive=True)
        ends = [each for each in line if directory.is_active(each)] or [record]
        for end in ends:
            current.setdefault(end, directory.match(end, match.confidence, match.evidence))
    return current


def _with_parents(chosen: dict[int, Match], directory: Directory) -> dict[int, Match]:
    """Add every ancestor, with the confidence and evidence of its surest descendant."""
    extended = dict(chosen)
    for record, match in chosen.items():
        for ancestor in directory.reachable(record, Link.PARENT):
            extended.setdefault(
                ancestor, directory.match(ancestor, match.confidence, match.evidence)
            )
    return extended
