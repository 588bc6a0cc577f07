"""The indexed words, and the terms that a string's word may stand for."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from wildtext.matcher.compiled.arrays import Floats, Indices
from wildtext.matcher.text.lexicon import TERMS, term_of

# How far a word counts as a term that it does not spell.
SYNONYM, PART, ABBREVIATION, MISSPELLING, COGNATE = 0.9, 0.95, 0.85, 0.8, 0.6
MOST_READINGS = 8  # of each kind

Reading = tuple[int, float]


class WordTables(NamedTuple):
    """Arrays over the sorted words. A term's number is that of the word which spells it."""

    term: NDArray[np.int32]
    records: NDArray[np.int32]  # how many use the word
    weight: Floats  # of a term: rare ones weigh more
    keys: NDArray[np.uint32]  # sorted hashes, each leading to the word in `targets`
    targets: NDArray[np.int32]


class Vocabulary:
    def __init__(self, words: list[str], tables: WordTables) -> None:
        self.words = words
        self.tables = tables
        self.numbers = {word: number for number, word in enumerate(words)}
        # Read a few numbers at a time, where NumPy is slow and hands the GIL to another thread.
        self._term, self._records = tables.term.data, tables.records.data
        self._keys, self._key_targets = tables.keys.data, tables.targets.data
        self.readings = lru_cache(maxsize=1 << 17)(self._readings)

    def _readings(self, word: str) -> tuple[Reading, ...]:
        """(term, similarity) pairs. The first is the word's own term, which is -1 if unknown."""
        own = self.numbers.get(term_of(word), -1)
        if word.isdigit() or not word.isascii():
            return ((own, 1.0),)
        number = self.numbers.get(word)
        used_by = 0 if number is None else self._records[number]
        others = [(target, SYNONYM) for target in self._targets([synonym_key(term_of(word))])]
        if len(word) > 2 and (word not in TERMS or len(word) <= 4):
            others += self._completions(word, used_by)
        if len(word) > 3 and word not in TERMS:
            others += [(part, PART) for part in self._targets([parts_key(word)])]
            others += self._respellings(word, used_by)
        best = {own: 1.0}
        for target, similarity in others:
            term = self._term[target]
            best[term] = max(similarity, best.get(term, 0.0))
        return tuple(best.items())

    def _completions(self, word: str, used_by: int) -> Iterator[Reading]:
        """Commoner words that this one abbreviates, and words with the same stem."""
        for target in self._commonest(word, 3 * used_by):
            yield target, ABBREVIATION if len(self.words[target]) > len(word) + 1 else COGNATE
        if len(word) >= 6:
            stem = word[: max(5, len(word) - 3)]
            for target in self._commonest(stem, 0):
                if len(self.words[target]) <= len(stem) + 4:
                    yield target, COGNATE

    def _commonest(self, prefix: str, above: int) -> list[int]:
        span = self.starting_with(prefix)
        best = sorted(range(span.start, span.stop), key=self._records.__getitem__, reverse=True)
        return [target for target in best[:MOST_READINGS] if self._records[target] > above]

    def _respellings(self, word: str, used_by: int) -> Iterator[Reading]:
        """Words an edit or two away. A rare word near a common one is probably its misspelling."""
        if len(word) > 30 or (len(word) == 4 and used_by):
            return
        shorter = deletions(word)
        near = self._within_reach(word, shorter)
        if len(word) >= 8 and not used_by and not near:
            near = self._within_reach(
                word, {twice for once in shorter for twice in deletions(once)}
            )
        for negated_count, target in sorted(near)[:MOST_READINGS]:
            yield target, MISSPELLING if -negated_count > 3 * used_by else COGNATE

    def _within_reach(self, word: str, keys: Iterable[str]) -> list[tuple[int, int]]:
        return [
            (-self._records[target], target)
            for target in set(self._targets(keys))
            if 0 < OSA.distance(word, self.words[target]) <= 1 + (len(word) >= 8)
        ]

    def _targets(self, keys: Iterable[str]) -> list[int]:
        found, hashes = [], self._keys
        for key in keys:
            wanted = _hash(key)
            place = bisect_left(hashes, wanted)
            while place < len(hashes) and hashes[place] == wanted:
                found.append(self._key_targets[place])
                place += 1
        return found

    def starting_with(self, prefix: str) -> slice:
        return slice(bisect_left(self.words, prefix), bisect_left(self.words, prefix + "~"))

    def terms(self, words: Iterable[str]) -> Indices:
        return np.array([self.numbers.get(term_of(word), -1) for word in words], np.int64)


def deletions(word: str) -> set[str]:
    """The word and each way to drop one letter. Words one edit apart share one of these."""
    return {word[:position] + word[position + 1 :] for position in range(len(word) + 1)}


def synonym_key(term: str) -> str:
    return "=" + term


def parts_key(joined: str) -> str:
    return "+" + joined


def hash_keys(keys: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([_hash(key) for key in keys], np.uint32)


def _hash(key: str) -> int:
    return crc32(key.encode())
