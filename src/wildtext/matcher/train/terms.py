"""Strings of any kind as words and hashed terms. No word is special: training weighs them all."""

import html
import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from itertools import chain
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from wildtext.common.kernels import kernel
from wildtext.matcher.compiled.arrays import (
    Indices,
    Ragged,
    Rows,
    offsets_of,
    positions_in,
    ranges,
)


class Kind(IntEnum):
    WORD = 0
    NUMBER = 1  # or a sign, such as the plus of "s9+"
    CODE = 2  # a number joined to the word beside it: "s9", "64gb"
    PHRASE = 3  # two words joined, so that "power shot" holds the word "powershot"
    INITIALS = 4
    TRIGRAM = 5
    SEGMENT = 6  # all that stands between two commas or brackets


KINDS = len(Kind)
# `share` is 1 in a string; in a class's profile, the share of its examples that hold the term.
TERM = np.dtype([("term", "i4"), ("share", "f4"), ("kind", "u1")])
WORD = np.dtype([("term", "i4"), ("start", "i4"), ("end", "i4")])

_TAG = re.compile(r"</?[A-Za-z][^<>]{0,200}>")
_SYLLABLE = re.compile("[\u3400-\u9fff\uac00-\ud7af]")  # Han and Hangul: each counts as a word
# Letters and digits part, so that "GN 1066" and "gn1066" have the same words.
_WORD = re.compile(r"[a-z]+|\d+(?:\.\d+)?|[+#&%$@!]")
_BREAK = re.compile(r"[,;:|()\[\]]| - ")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?(?!\d))")
_BASIS, _PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)  # of the FNV hash
_SHORT = 3  # initials often skip words of up to this many letters


class Strings(NamedTuple):
    """Each field has a list for each string."""

    letters: Ragged  # its words end to end, in ASCII
    words: Ragged  # of WORD, which places each among the string's letters
    terms: Ragged  # of TERM

    def take(self, numbers: Indices) -> "Strings":
        return Strings(*(take_lists(lists, numbers) for lists in self))


def take_lists(lists: Ragged, numbers: Indices) -> Ragged:
    sizes = np.diff(lists.offsets)[numbers]
    return Ragged(offsets_of(sizes), lists.rows[ranges(lists.offsets[numbers], sizes)])


def segments_of(text: str) -> list[list[str]]:
    """The words of each segment."""
    plain = _TAG.sub(" ", html.unescape(text))
    if not plain.isascii():
        plain = anyascii(_SYLLABLE.sub(r" \g<0> ", unicodedata.normalize("NFKC", plain)))
    segments = _BREAK.split(_DECIMAL_COMMA.sub(".", plain.lower()))
    return list(filter(None, map(_WORD.findall, segments)))


def words_of(text: str) -> list[str]:
    return list(chain.from_iterable(segments_of(text)))


def read_strings(
    texts: Sequence[str], vocabulary: NDArray[np.uint64] | None = None
) -> tuple[Strings, NDArray[np.uint64]]:
    """The strings, and the vocabulary of sorted hashes: their own, unless one is given.

    The terms that a given vocabulary lacks are numbered after it, with one number for each kind.
    """
    segmented = [segments_of(text) for text in texts]
    split = [list(chain.from_iterable(segments)) for segments in segmented]
    letters = np.frombuffer(bytearray("".join(map("".join, split)), "ascii"), np.uint8)
    word_offsets = offsets_of([len(words) for words in split])
    bounds = offsets_of([len(word) for words in split for word in words])
    ends_segment = np.zeros(len(bounds), bool)
    ends_segment[offsets_of([len(words) for segments in segmented for words in segments])] = True
    offsets, hashes, kinds, word_hashes = _hash_terms(letters, bounds, ends_segment, word_offsets)
    if vocabulary is None:
        vocabulary = np.unique(hashes)

    def numbered(hashes: Rows, kinds: Rows) -> Indices:
        found = positions_in(vocabulary, hashes)
        return np.where(found >= 0, found, len(vocabulary) + kinds.astype(np.int64))

    terms = np.zeros(len(hashes), TERM)
    terms["term"], terms["share"], terms["kind"] = numbered(hashes, kinds), 1, kinds
    words = np.zeros(len(word_hashes), WORD)
    words["term"] = numbered(word_hashes, letters[bounds[:-1]] < ord("a"))
    start = np.repeat(bounds[word_offsets[:-1]], np.diff(word_offsets))
    words["start"], words["end"] = bounds[:-1] - start, bounds[1:] - start
    strings = Strings(
        Ragged(bounds[word_offsets], letters), Ragged(word_offsets, words), Ragged(offsets, terms)
    )
    return strings, vocabulary


@kernel
def _hash_terms(
    letters: Rows, bounds: Indices, ends_segment: Rows, word_offsets: Indices
) -> tuple[Indices, Rows, Rows, Rows]:
    """Each string's distinct terms, as offsets, hashes and kinds; and each word's hash."""
    offsets = np.zeros(len(word_offsets), np.int64)
    hashes = np.zeros(len(letters) + 3 * len(bounds) + 3 * len(offsets), np.uint64)
    kinds, word_hashes = np.zeros(len(hashes), np.uint8), np.zeros(len(bounds) - 1, np.uint64)
    for string in range(len(offsets) - 1):
        first, last = word_offsets[string], word_offsets[string + 1]
        found = {_BASIS: Kind.WORD.value}  # of two kinds for one term, the later stands
        for at in range(bounds[first], bounds[last] - 2):
            found[_hash(letters[at : at + 3], _PRIME)] = Kind.TRIGRAM.value
        for shortest, end in ((0, last), (_SHORT, last), (_SHORT, last - 1)):
            initials, count = _BASIS, 0
            for word in range(first, end):
                if bounds[word + 1] - bounds[word] > shortest and letters[bounds[word]] >= 97:
                    initials = _hash(letters[bounds[word] : bounds[word] + 1], initials)
                    count += 1
            if 2 <= count <= 7:
                found[initials] = Kind.INITIALS.value
        for word in range(first, last - 1):
            is_code = min(letters[bounds[word]], letters[bounds[word + 1]]) < 97
            joined = _hash(letters[bounds[word] : bounds[word + 2]], _BASIS)
            found[joined] = Kind.CODE.value if is_code else Kind.PHRASE.value
        for word in range(first, last):
            word_hashes[word] = _hash(letters[bounds[word] : bounds[word + 1]], _BASIS)
            is_number = letters[bounds[word]] < 97
            found[word_hashes[word]] = Kind.NUMBER.value if is_number else Kind.WORD.value
        start = bounds[first]
        for end in range(first + 1, last + 1):
            if ends_segment[end]:
                found[_hash(letters[start : bounds[end]], ~_BASIS)] = Kind.SEGMENT.value
                start = bounds[end]
        del found[_BASIS]
        end = offsets[string]
        for each, kind in found.items():
            hashes[end], kinds[end] = each, kind
            end += 1
        offsets[string + 1] = end
    return offsets, hashes[: offsets[-1]], kinds[: offsets[-1]], word_hashes


@kernel
def _hash(letters: Rows, state: np.uint64) -> np.uint64:
    for letter in letters:
        state = (state ^ np.uint64(letter)) * _PRIME
    return state
