"""Authors' names, which each database spells and orders in its own way."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

from anyascii import anyascii

from wildtext.papers.paper import Author, plain, split_list

INITIALS = re.compile(r"(?:-?[^\W\d_]{1,2}\.[ -]?){1,6}")
SUFFIX = re.compile(r"[JS]r\.?|II|III|IV|2nd|3rd")

_WORD = re.compile(r"[a-z]+")
_UMLAUT = re.compile(r"(?<=[aou])e")
_PARTICLES = {
    *("abd", "abdel", "abu", "al", "ben", "bin", "da", "das", "de", "del", "della", "den", "der"),
    *("di", "do", "dos", "du", "el", "la", "le", "mac", "mc", "san", "st", "ten", "ter", "van"),
    *("von", "y"),
}
_MOST_NAMESAKES = 50


def name_words(name: str) -> list[str]:
    """The words of a name, the same for Müller, Muller and Mueller."""
    return _WORD.findall(_UMLAUT.sub("", (name if name.isascii() else anyascii(name)).lower()))


def family_and_given(name: str) -> tuple[str, str]:
    """From "Roe, Rae", "Roe R.A.", "Roe RA", "R.A. Roe" or "Rae Roe"."""
    family, comma, given = name.partition(",")
    if comma and not SUFFIX.fullmatch(given.strip()):
        return family, given.strip()
    words = family.split()
    spelled = [word for word in words if not _is_initials(word)]
    if spelled and _is_initials(words[0]) != _is_initials(words[-1]):
        return " ".join(spelled), " ".join(filter(_is_initials, words))
    return " ".join(words[-1:]), " ".join(words[:-1])


def is_same_person(one: str, other: str) -> bool:
    """Whether two spellings can be one name: the family names overlap, and given names agree."""
    if _word_key(one) == _word_key(other):
        return True
    (family, given), (other_family, other_given) = family_and_given(one), family_and_given(other)
    words, other_words = name_words(family), name_words(other_family)
    if "".join(words) != "".join(other_words) and not {*words} & {*other_words} - _PARTICLES:
        return False
    first, other_first = _first_given(given), _first_given(other_given)
    return first.startswith(other_first) or other_first.startswith(first)


def listed_names(cell: str) -> list[str]:
    """Split "Roe R.; Doe J.", "Roe R., Doe J." or "Roe, R., Jr., Doe, J."."""
    if ";" in plain(cell) or not cell:
        return [name for name in split_list(cell) if name]
    names: list[list[str]] = []
    is_one_full_name = cell.count(",") == 1 and "." not in cell
    for part in filter(None, map(str.strip, plain(cell).split(","))):
        if names and (is_one_full_name or INITIALS.fullmatch(part) or SUFFIX.fullmatch(part)):
            names[-1].append(part)
        else:
            names.append([part])
    return [", ".join(parts) for parts in names]


class Byline:
    """A paper's authors by name. Namesakes cannot be told apart, so a name gives them all."""

    def __init__(self, authors: list[Author], short_names: Sequence[str] = ()) -> None:
        self._exact: dict[str, list[Author]] = {}
        for author in authors:
            self._exact.setdefault(author.name, []).append(author)
        if len(short_names) == len(authors):
            for name, author in zip(short_names, authors, strict=True):
                if name != author.name:
                    self._exact.setdefault(name, []).append(author)

    def named(self, name: str) -> list[Author]:
        """Those with this name, whatever its accents, punctuation and order."""
        found = self._exact.get(name) or self._by_words.get(_word_key(name), [])
        return found[:_MOST_NAMESAKES]

    def resembling(self, name: str) -> list[Author]:
        """Those with this name, else the only one with its family name and first initial."""
        if found := self.named(name):
            return found
        found = self._by_initial.get(_initial_key(name), [])
        return found if len(found) == 1 else []

    def candidates(self, name: str) -> list[Author]:
        """Those with this name, else all with its family name and first initial."""
        return self.named(name) or self._by_initial.get(_initial_key(name), [])[:_MOST_NAMESAKES]

    def of_family(self, family: str) -> list[Author]:
        return self._by_family.get("".join(name_words(family)), [])[:_MOST_NAMESAKES]

    @cached_property
    def _by_words(self) -> dict[str, list[Author]]:
        return self._grouped(_word_key)

    @cached_property
    def _by_initial(self) -> dict[str, list[Author]]:
        return self._grouped(_initial_key)

    @cached_property
    def _by_family(self) -> dict[str, list[Author]]:
        return self._grouped(lambda name: "".join(name_words(family_and_given(name)[0])))

    def _grouped(self, key_of: Callable[[str], str]) -> dict[str, list[Author]]:
        groups: dict[str, dict[int, Author]] = defaultdict(dict)
        for name, authors in self._exact.items():
            groups[key_of(name)].update((id(author), author) for author in authors)
        return {key: list(same.values()) for key, same in groups.items()}


def _is_initials(word: str) -> bool:
    if word.endswith("."):
        return bool(INITIALS.fullmatch(word))
    return word.isupper() and len(word) <= 3


def _first_given(given: str) -> str:
    """The first given name, or its initial if no more is written."""
    first = given.partition(" ")[0]
    letters = "".join(name_words(first)[:1])
    return letters[:1] if _is_initials(first) else letters


def _word_key(name: str) -> str:
    return " ".join(sorted(name_words(name))) or name


def _initial_key(name: str) -> str:
    family, given = family_and_given(name)
    return "".join(name_words(family)) + " " + "".join(name_words(given))[:1]
