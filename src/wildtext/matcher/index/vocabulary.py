"""The indexed words, and the tables that lead to them from other spellings."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildtext.matcher.compiled.arrays import Floats, Indices, Ragged
from wildtext.matcher.compiled.hashing import hash_words, look_up_one
from wildtext.matcher.text.cyrillic import STEM_MARK

_SPELT_OUT_UMLAUT = re.compile("(?<=[aou])e")


class Expansion(IntEnum):
    """How a written word expands to a term, from the most reliable kind to the least."""

    OWN = 0
    VARIANT = 1  # "Duesseldorf" for "Düsseldorf"
    PART = 2  # "Jiaotong" for "Jiao" and for "Tong"
    SYNONYM = 3
    ABBREVIATION = 4
    MISSPELLING = 5
    COGNATE = 6
    KIN = 7  # "School" for "University"


SIMILARITY = np.array([1, 0.98, 0.95, 0.9, 0.85, 0.8, 0.6, 0.5], np.float32)  # by Expansion


class Vocabulary(NamedTuple):
    """Arrays over the sorted words. A term's number is that of the word which spells it."""

    letters: Ragged
    term: NDArray[np.int32]
    users: NDArray[np.int32]  # how many records use the word
    weight: Floats  # of a term: its IDF
    distinction: Floats  # of a term: how often it alone tells two records apart
    country: NDArray[np.uint32]  # of most of the records that use the word
    country_share: Floats
    common: Indices  # the words that writers contract: "Mnstry"
    # Hash tables.
    numbers: Ragged  # from a word to its number
    deletions: Ragged  # from a word with at most one letter dropped to the word (SymSpell)
    equivalents: Ragged  # what else a word stands for, as term * len(Expansion) + expansion

    def find(self, words: Sequence[str]) -> Indices:
        """Each word's number, or -1."""
        return look_up_one(self.numbers, hash_words(words))


def plain_spelling(word: str) -> str:
    """Without spelt-out umlauts, or the mark of a Cyrillic stem."""
    word = word.removesuffix(STEM_MARK)
    return _SPELT_OUT_UMLAUT.sub("", word) if len(word) > 4 else word
