"""A batch of strings as one array of tokens."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from wildtext.matcher.compiled.arrays import Rows, factorize, offsets_of, ranges
from wildtext.matcher.text import lexicon
from wildtext.matcher.text.repair import repair

MAX_CHARACTERS = 5000

# The strength of the break before a token. A segment runs between commas.
NO_BREAK, WEAK_BREAK, COMMA, SEMICOLON, NEW_STRING = range(5)

TOKEN = np.dtype(
    [
        ("word", "i4"),  # position in Tokens.words
        ("string", "i4"),
        ("start", "i4"),
        ("end", "i4"),
        ("spelling", "u4"),  # a hash of the word
        ("role", "u1"),
        ("sector", "u1"),
        ("gap", "u1"),
        ("linked", "?"),  # follows "of" or the like
        ("hyphen", "?"),  # follows a hyphen
        ("initial", "u1"),  # the letter, if it follows a capital and a full stop
        ("upper", "?"),
        ("lower", "?"),
        ("unspaced", "?"),
    ],
    align=True,
)

_LETTER = rf"[^\W\d_{lexicon.UNSPACED}]"
_MARK = "[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff]"
_WRITTEN_WORD = re.compile(
    r"((?:[A-Z]\. ?){1,8}[A-Z]\b(?![&'])"  # initials
    r"|(?:[A-Z][- ]){2,8}[A-Z]\b(?![&'])"  # an acronym spelt out
    r"|[Ss]\.[pr]\.[AaLlo]\b"  # legal forms
    r"|[A-Z]{1,2} ?& ?[A-Z]\b"
    rf"|{_LETTER}+(?:{_MARK}+{_LETTER}*)*(?:(?<=\w\w)['’ʻ]{_LETTER}{{1,2}}\b)?"  # "Xi'an"
    r"|\d+(?:(?:st|nd|rd|th)\b)?"
    rf"|(?=[{lexicon.UNSPACED}])(?:{'|'.join(lexicon.UNSPACED_WORDS)}|.))"
)
_GAPS = (
    (SEMICOLON, re.compile(r"[;|؛•†‡*§]|&&")),
    (COMMA, re.compile(r"[,:()\[\]،、。]|\s[-‐–—/]|[-‐–—/]\s|—")),
    (WEAK_BREAK, re.compile(r"[.&/\n\t–\"“”«»]")),
)


@dataclass(frozen=True)
class Tokens:
    """`rows[offsets[i]:offsets[i + 1]]` are the tokens of `texts[i]`, the repaired string."""

    texts: list[str]
    words: list[str]
    rows: Rows
    offsets: NDArray[np.int64]

    @cached_property
    def segments(self) -> NDArray[np.int64]:
        """Each token's segment, numbered through the batch."""
        return np.cumsum(self.rows["gap"] >= COMMA) - 1

    @cached_property
    def caseless(self) -> NDArray[np.bool_]:
        """Strings that are all in one case, where capitals do not mark an acronym."""
        return np.array([text.islower() or text.isupper() for text in self.texts], dtype=bool)

    def quotes(self, first: NDArray[np.int64], last: NDArray[np.int64]) -> Iterator[str]:
        """The text from each first token to its last, with the full stop of an abbreviation."""
        spans = self.rows["string"][first], self.rows["start"][first], self.rows["end"][last]
        for string, start, end in zip(*(part.tolist() for part in spans), strict=True):
            text = self.texts[string]
            yield " ".join(text[start : end + (text[end : end + 2] in (".,", ".;"))].split())


def tokenize(strings: Sequence[str]) -> Tokens:
    """Split strings into folded words. Stop words leave only a mark on the next token."""
    return tokenize_repaired([repair(string) for string in strings])


def tokenize_repaired(texts: list[str]) -> Tokens:
    # One pass over the joined batch costs a third of a pass for each string.
    pieces = _WRITTEN_WORD.split("\0" + "\0".join(texts) + "\0")
    ends = np.cumsum(np.fromiter(map(len, pieces), np.int64, len(pieces)))
    text_starts = offsets_of([len(text) + 1 for text in texts]) + 1
    distinct, which = factorize(pieces[1::2])
    parts, stop, upper, lower, initial = zip(*map(_describe, [*distinct, ""]), strict=True)
    marks, gaps = np.divmod(np.fromiter(map(_gap, pieces[::2]), np.uint8), _LEVELS)

    runs = np.zeros(len(which), TOKEN)
    runs["string"] = np.searchsorted(text_starts, ends[:-1:2], "right") - 1
    runs["start"] = ends[:-1:2] - text_starts[runs["string"]]
    runs["end"] = ends[1::2] - text_starts[runs["string"]]
    runs["upper"], runs["lower"] = np.array(upper)[which], np.array(lower)[which]
    part_offsets = offsets_of([len(words) for words in parts])
    sizes = np.diff(part_offsets)[which]
    # At the end of a segment, "IN" or "LA" is a place or an acronym.
    stops = np.where((gaps[1:] >= COMMA) & runs["upper"], 0, np.array(stop)[which])
    runs["gap"] = np.maximum(gaps[:-1], (stops == _JOINS) * WEAK_BREAK)
    runs["linked"] = stops == _LINKS
    runs["hyphen"] = marks[:-1] == _HYPHEN
    runs["initial"][1:] = (np.array(initial)[which] * (marks[1:] == _STOP))[:-1]
    kept = np.flatnonzero((stops == 0) & (sizes > 0))
    runs = _absorb_dropped(runs, kept)

    words, word_ids = factorize([word for words in parts for word in words])
    rows = np.repeat(runs, sizes[kept])
    rows["word"] = word_ids[ranges(part_offsets[which[kept]], sizes[kept])]
    later_part = np.ones(len(rows), bool)
    later_part[offsets_of(sizes[kept])[:-1]] = False
    rows["gap"][later_part], rows["initial"][later_part] = NO_BREAK, 0
    _mark_words(rows, words)
    return Tokens(texts, words, rows, np.searchsorted(rows["string"], np.arange(len(texts) + 1)))


_LINKS, _JOINS = 1, 2
_COMPASS_POINTS = ("E", "W")  # in lower case, they are Portuguese and Polish stop words
_HYPHEN, _STOP, _LEVELS = 1, 2, 8
_MARKS = {**dict.fromkeys("-‐‑", _HYPHEN), ".": _STOP}


@lru_cache(maxsize=1 << 17)
def _describe(written: str) -> tuple[tuple[str, ...], int, bool, bool, int]:
    """A run of letters as (words, kind of stop word, in capitals, in lower case, initial)."""
    words = lexicon.words_in(written)
    stop = 0
    if len(words) == 1 and written.isalpha() and written not in _COMPASS_POINTS:
        stop = _LINKS * (words[0] in lexicon.LINKING) or _JOINS * (words[0] in lexicon.JOINING)
    capitals = 2 * sum(map(str.isupper, written)) > max(2, sum(map(str.isalpha, written)))
    is_initial = words and len(words[0]) <= 2 and written.isascii() and written[0].isupper()
    return words, stop, capitals, written.islower(), ord(written[0].lower()) if is_initial else 0


@lru_cache(maxsize=1 << 12)
def _gap(between: str) -> int:
    """The level of the break, plus _LEVELS times any of _MARKS."""
    if "\0" in between:
        return NEW_STRING
    level = next((level for level, marks in _GAPS if marks.search(between)), NO_BREAK)
    return level + _LEVELS * _MARKS.get(between.rstrip(), 0) * (level < COMMA)


def _absorb_dropped(runs: Rows, kept: NDArray[np.int64]) -> Rows:
    """The kept runs. Each inherits the gap and link of the stop words dropped just before it."""
    survivors = runs[kept]
    if len(kept):
        starts = np.concatenate([[0], kept[:-1] + 1])
        runs = runs[: kept[-1] + 1]
        same_string = runs["string"] == np.repeat(survivors["string"], kept + 1 - starts)
        for mark in ("gap", "linked"):
            survivors[mark] = np.maximum.reduceat(runs[mark] * same_string, starts)
    return survivors


@lru_cache(maxsize=1 << 17)
def _traits(word: str) -> tuple[int, int, int, bool]:
    sector = lexicon.SECTORS.get(lexicon.term_of(word), 0)
    return crc32(word.encode()), int(lexicon.role_of(word)), sector, not word.isascii()


def _mark_words(rows: Rows, words: list[str]) -> None:
    which = rows["word"]
    traits = np.array(list(map(_traits, words)), np.int64).reshape(-1, 4)
    for column, field in enumerate(("spelling", "role", "sector", "unspaced")):
        rows[field] = traits[which, column]
    # One letter before a long number begins a code: the "U" of "U1028" is no university.
    is_letter = (
        (rows["end"] - rows["start"] == 1)
        & ~rows["unspaced"]
        & (rows["role"] != lexicon.Role.NUMBER)
    )
    is_code = (
        (rows["role"] == lexicon.Role.NUMBER)
        & (rows["end"] - rows["start"] > 2)
        & (rows["gap"] < COMMA)
    )
    letters = np.flatnonzero(is_letter[:-1] & is_code[1:])
    rows["role"][letters], rows["sector"][letters] = lexicon.Role.NUMBER, 0
    # Without spaces or commas, a name ends at its word for "university" or "hospital".
    after_head = np.flatnonzero(rows["unspaced"][:-1] & (rows["role"][:-1] == lexicon.Role.HEAD))
    rows["gap"][after_head + 1] = np.maximum(rows["gap"][after_head + 1], WEAK_BREAK)
