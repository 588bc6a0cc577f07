"""Finding an author under another spelling of their name."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

from anyascii import anyascii

from wildtext.papers.paper import Author

_WORD = re.compile(r"[a-z]+")
_UMLAUT = re.compile(r"(?<=[aou])e")
_MOST_NAMESAKES = 50


def name_words(name: str) -> list[str]:
    """The words of a name, the same for Müller, Muller and Mueller."""
    return _WORD.findall(_UMLAUT.sub("", anyascii(name).lower()))


class Byline:
    """A paper's authors by name. Namesakes cannot be told apart, so a name gives them all."""

    def __init__(self, authors: list[Author], short_names: Sequence[str] = ()) -> None:
        self._spellings = [(author.name, author) for author in authors]
        self._exact: dict[str, list[Author]] = defaultdict(list)
        for author in authors:
            self._exact[author.name].append(author)
        if len(short_names) == len(authors):
            self._spellings += zip(short_names, authors, strict=True)
            for name, author in zip(short_names, authors, strict=True):
                if name != author.name:
                    self._exact[name].append(author)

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

    @cached_property
    def _by_words(self) -> dict[str, list[Author]]:
        return self._grouped(_word_key)

    @cached_property
    def _by_initial(self) -> dict[str, list[Author]]:
        return self._grouped(_initial_key)

    def _grouped(self, key_of: Callable[[str], str]) -> dict[str, list[Author]]:
        authors: dict[str, dict[int, Author]] = defaultdict(dict)
        for name, author in self._spellings:
            authors[key_of(name)][id(author)] = author
        return {key: list(same.values()) for key, same in authors.items()}


def _word_key(name: str) -> str:
    return " ".join(sorted(name_words(name))) or name


def _initial_key(name: str) -> str:
    family, _, given = name.partition(",")
    return "".join(name_words(family)) + " " + "".join(name_words(given))[:1]
