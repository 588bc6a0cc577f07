"""Strings of any kind as words and hashed terms."""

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

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import (
    Indices,
    Ragged,
    Rows,
    groups_of,
    offsets_of,
    positions_in,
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
# Letters and digits are split, so that "GN 1066" and "gn1066" have the same words.
_WORD = re.compile(r"[a-z]+|\d+(?:\.\d+)?|[+#%$@!]")
_SINGLE_LETTERS = re.compile(r"(?<![\w'])[a-z](?:(?:[.\- ]|\. | ?& ?)[a-z]\b)+")  # "j-k-l", "t & w"
_NO_MEANING = re.compile(r"'s\b|(?<=\d)\.0+\b")
# Legal forms and the like come and go. Those that are also words or codes, such as "SE", stay.
_OPTIONAL = {"the", "and", "inc", "incorporated", "ltd", "ltee", "limited", "llc", "llp", "lp"}
_OPTIONAL |= {"plc", "ulc", "pty", "gmbh", "corp", "corporation", "co", "company"}
_NUMERALS = {"ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8"}
_BREAK = re.compile(r"[,;:|()\[\]]| - ")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?(?!\d))")
_BASIS, _PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)  # of the FNV hash
_LETTER = ord("a")  # digits and signs come before it
_CHUNK = 5000  # strings
_SHORT = 3  # initials often skip words of up to this many letters


class Strings(NamedTuple):
    """Each field has a list for each string."""

    letters: Ragged  # its words end to end, in ASCII
    words: Ragged  # of WORD, which places each among the string's letters
    terms: Ragged  # of TERM


def segments_of(text: str) -> list[list[str]]:
    """The words of each segment."""
    plain = _TAG.sub(" ", html.unescape(text))
    if not plain.isascii():
        plain = anyascii(_SYLLABLE.sub(r" \g<0> ", unicodedata.normalize("NFKC", plain)))
    plain = _NO_MEANING.sub("", _DECIMAL_COMMA.sub(".", plain.lower()))
    plain = _SINGLE_LETTERS.sub(lambda found: "".join(filter(str.isalpha, found[0])), plain)
    segments = [words for words in map(_WORD.findall, _BREAK.split(plain)) if words]
    kept = ([_NUMERALS.get(w, w) for w in words if w not in _OPTIONAL] for words in segments)
    return list(filter(None, kept)) or segments


def words_of(text: str) -> list[str]:
    return list(chain.from_iterable(segments_of(text)))


def read_strings(
    texts: Sequence[str], vocabulary: NDArray[np.uint64] | None = None
) -> tuple[Strings, NDArray[np.uint64]]:
    """The strings, and the vocabulary of sorted hashes: their own, unless one is given.

    The terms that a given vocabulary lacks are numbered after it, with one number for each kind.
    """
    parts = [_read_chunk(texts[at : at + _CHUNK]) for at in range(0, len(texts) or 1, _CHUNK)]
    letters, lengths, word_hashes, word_counts, hashes, kinds, term_counts = map(
        np.concatenate, zip(*parts, strict=True)
    )
    bounds, word_offsets, offsets = map(offsets_of, (lengths, word_counts, term_counts))
    if vocabulary is None:
        vocabulary = np.unique(hashes)

    def numbered(hashes: Rows, kinds: Rows) -> Indices:
        found = positions_in(vocabulary, hashes)
        return np.where(found >= 0, found, len(vocabulary) + kinds.astype(np.int64))

    terms = np.zeros(len(hashes), TERM)
    terms["term"], terms["share"], terms["kind"] = numbered(hashes, kinds), 1, kinds
    words = np.zeros(len(word_hashes), WORD)
    words["term"] = numbered(word_hashes, letters[bounds[:-1]] < _LETTER)
    start = np.repeat(bounds[word_offsets[:-1]], np.diff(word_offsets))
    words["start"], words["end"] = bounds[:-1] - start, bounds[1:] - start
    strings = Strings(
        Ragged(bounds[word_offsets], letters), Ragged(word_offsets, words), Ragged(offsets, terms)
    )
    return strings, vocabulary


def _read_chunk(texts: Sequence[str]) -> tuple[Rows, ...]:
    """The letters; words' lengths, hashes and counts; distinct terms' hashes, kinds and counts."""
    segmented = [segments_of(text) for text in texts]
    split = [list(chain.from_iterable(segments)) for segments in segmented]
    letters = np.frombuffer(bytearray("".join(map("".join, split)), "ascii"), np.uint8)
    word_offsets = offsets_of([len(words) for words in split])
    bounds = offsets_of([len(word) for words in split for word in words])
    ends_segment = np.zeros(len(bounds), bool)
    ends_segment[offsets_of([len(words) for segments in segmented for words in segments])] = True
    slots = np.zeros((KINDS, len(letters)), np.uint64)
    _hash_terms(letters, bounds, ends_segment, word_offsets, slots)
    word_hashes = slots[Kind.WORD, bounds[:-1]] | slots[Kind.NUMBER, bounds[:-1]]
    kind, letter = np.nonzero(slots)
    hashes, string = slots[kind, letter], groups_of(bounds[word_offsets])[letter]
    # Sort by string and drop repeats. A term of two kinds keeps the lower.
    kept = np.unique(string << 48 | (hashes % _PRIME).astype(np.int64), return_index=True)[1]
    terms = (
        hashes[kept],
        kind[kept].astype(np.uint8),
        np.bincount(string[kept], minlength=len(texts)),
    )
    return letters, np.diff(bounds), word_hashes, np.diff(word_offsets), *terms


@kernel
def _hash_terms(
    letters: Rows, bounds: Indices, ends_segment: Rows, word_offsets: Indices, slots: Rows
) -> None:
    """Put each term's hash in `slots`, under its kind and at a letter of its string."""
    for string in range(len(word_offsets) - 1):
        first, last = word_offsets[string], word_offsets[string + 1]
        for at in range(bounds[first], bounds[last] - 2):
            slots[Kind.TRIGRAM.value, at] = _hash(letters, at, at + 3, _PRIME)
        # The initials of all words, of the long ones, and of the long ones but the last.
        for way in range(3):
            initials, count = _BASIS, 0
            for word in range(first, last - (way == 2)):
                at = bounds[word]
                if bounds[word + 1] - at > _SHORT * (way > 0) and letters[at] >= _LETTER:
                    initials, count = _hash(letters, at, at + 1, initials), count + 1
            if 2 <= count <= 7:
                slots[Kind.INITIALS.value, bounds[first] + way] = initials
        start = bounds[first]
        for word in range(first, last):
            at, end = bounds[word], bounds[word + 1]
            kind = Kind.NUMBER.value if letters[at] < _LETTER else Kind.WORD.value
            slots[kind, at] = _hash(letters, at, end, _BASIS)
            if word + 1 < last:
                is_code = min(letters[at], letters[end]) < _LETTER
                kind = Kind.CODE.value if is_code else Kind.PHRASE.value
                slots[kind, at] = _hash(letters, at, bounds[word + 2], _BASIS)
            if ends_segment[word + 1]:
                slots[Kind.SEGMENT.value, start] = _hash(letters, start, end, ~_BASIS)
                start = end


@step
def _hash(letters: Rows, start: int, end: int, state: np.uint64) -> np.uint64:
    for at in range(start, end):
        state = (state ^ np.uint64(letters[at])) * _PRIME
    return state
