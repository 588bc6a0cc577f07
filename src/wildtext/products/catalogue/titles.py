"""What a title's words are, and when two titles are copies."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import regex

from wildtext.products.arrays import Integers

# A title says what it sells long before this; the rest is a pasted description.
MAX_CHARACTERS = 1000

# Chinese and Japanese leave no spaces, so there each character is a word.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}]|[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}]]+", regex.V1
)


def words(title: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", title[:MAX_CHARACTERS]).casefold())


def distinct(values: Sequence[str]) -> tuple[list[str], Integers]:
    """The distinct values in sorted order, and each value's place among them."""
    ordered = sorted(set(values))
    place = {value: number for number, value in enumerate(ordered)}
    return ordered, np.array([place[value] for value in values], dtype=np.int64)


def group_copies(titles: Sequence[str]) -> Integers:
    """A number for each title, shared by those that differ only in case, spaces or punctuation."""
    return distinct([" ".join(words(title)) for title in titles])[1]


def category_text(category: str) -> str:
    """A category's name as a title might say it: its words, without codes."""
    return " ".join(word for word in words(category) if not word.isdigit())
