"""Trials: an index of nine tenths of the strings and classes, and the strings that it lacks.

A string's fold, and a class's, depend on its own text alone, so new rows move no old ones.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pyarrow as pa
import xxhash
from scipy import sparse

from wildtext.matcher.compiled.arrays import (
    Indices,
    Ragged,
    Rows,
    groups_of,
    offsets_of,
    ragged,
    ranks,
)
from wildtext.matcher.text.inputs import correction_key
from wildtext.matcher.train.labels import Labelled
from wildtext.matcher.train.likeness import (
    Likeness,
    Texts,
    build_likeness,
    read_texts,
)
from wildtext.matcher.train.passes import Mask
from wildtext.matcher.train.terms import Strings, words_of

FOLDS = 10
_UNKNOWN_SHARE = 0.3  # of the strings of a class that is left out, which are then asked
_MOST_STRANGERS = 12  # of one class
_NAMED_SHARE = 0.1  # of strings that share a word with their label, where labels are names

Opinions = Callable[[Ragged, Sequence[str]], sparse.csr_array]  # from examples, on strings


@dataclass(frozen=True)
class Trial:
    likeness: Likeness
    asked: Indices  # among the labelled strings
    queries: Strings
    untrained: sparse.csr_array  # the shipped trees' confidences, strings by classes
    truth: Indices  # the right cells of that matrix, counted row by row
    is_known: Mask  # whether the index has a name or an example of the string's class
    strangers: Indices  # labelled strings of the classes that were left out, a few of each


@dataclass(frozen=True)
class TrainingSet:
    """Labelled strings in an order of no meaning, and the names of the classes."""

    strings: list[str]
    texts: Texts  # those strings, and then the names
    labels: Ragged  # each string's classes
    names: Ragged  # each class's names, as positions among the texts
    string_draws: Rows  # two for each string
    class_draws: Rows

    @classmethod
    def of(cls, labelled: Labelled, seed: int) -> Self:
        # Spellings that differ only in case are one example.
        answers, registry = labelled.answers, labelled.registry
        strings = list({(correction_key(s), answer): s for s, answer in answers.items()}.values())
        draws = _draws(strings, seed)
        order = np.argsort(draws[:, 1], kind="stable")
        strings = [strings[at] for at in order]
        names = _names(registry) if labelled.has_registry or _labels_are_names(labelled) else []
        records = np.fromiter(chain.from_iterable(map(answers.__getitem__, strings)), np.int64)
        return cls(
            strings,
            read_texts([*strings, *(name for _, name in names)]),
            Ragged(offsets_of([len(answers[string]) for string in strings]), records),
            ragged([n for n, _ in names], len(strings) + np.arange(len(names)), len(registry)),
            draws[order],
            _draws(registry["id"].to_pylist(), seed + 1)[:, 0],
        )

    @property
    def has_names(self) -> bool:
        return len(self.names.rows) > 0

    @property
    def groups(self) -> Indices:
        """A number for each string, which the strings of a class share."""
        groups = np.arange(len(self.strings))
        groups[groups_of(self.labels.offsets)] = self.labels.rows
        return groups

    def examples(self, without_fold: int = -1) -> Ragged:
        """Each class's strings."""
        folds = _fold(self.string_draws[groups_of(self.labels.offsets), 0])
        return self._examples(folds != without_fold)

    def index(self, examples: Ragged) -> Likeness:
        return build_likeness(self.texts, self.names, examples)

    def trial(self, fold: int, most: int, opinions: Opinions) -> Trial:
        """Ask the fold's strings, and some of those of the fold's classes: `most` in all."""
        string, record = groups_of(self.labels.offsets), self.labels.rows
        seen = _fold(self.class_draws) != fold
        unseen = np.bincount(string, ~seen[record], len(self.strings)) > 0
        in_fold = _fold(self.string_draws[:, 0]) == fold
        is_asked = np.where(unseen, self.string_draws[:, 1] < _UNKNOWN_SHARE, in_fold)
        is_asked[is_asked] = ranks(np.zeros(is_asked.sum()), self.string_draws[is_asked, 0]) < most
        kept = ~is_asked[string] & seen[record]
        owner = groups_of(self.names.offsets)
        names = ragged(owner[seen[owner]], self.names.rows[seen[owner]], len(seen))
        # Every class goes a string short, or the trees would learn that the short ones are asked.
        is_whole = np.bincount(record, is_asked[string], len(seen)) == 0
        place = ranks(record, np.random.default_rng(fold).random(len(record)))
        spare = kept & is_whole[record] & (place == 0)
        examples = self._examples(kept & ~spare)
        likeness = build_likeness(self.texts, names, examples, self._examples(spare))

        asked, is_findable = np.flatnonzero(is_asked), likeness.sizes + np.diff(names.offsets) > 0
        true = is_asked[string] & is_findable[record]
        number = asked.searchsorted(string[true])
        untrained = sparse.csr_array(
            opinions(examples, [self.strings[at] for at in asked]).multiply(is_findable)
        )
        untrained.eliminate_zeros()
        return Trial(
            likeness,
            asked,
            self.texts.strings.take(asked),
            untrained,
            number * len(seen) + record[true],
            np.bincount(number, minlength=len(asked)) > 0,
            string[~seen[record] & (place < _MOST_STRANGERS)],
        )

    def _examples(self, kept: Mask) -> Ragged:
        strings = groups_of(self.labels.offsets)
        return ragged(self.labels.rows[kept], strings[kept], len(self.class_draws))


def _names(registry: pa.Table) -> list[tuple[int, str]]:
    columns = (registry[name].to_pylist() for name in ("name", "labels", "aliases", "acronyms"))
    return [
        (record, name)
        for record, (main, *others) in enumerate(zip(*columns, strict=True))
        for name in dict.fromkeys(chain([main], *others))
        if name
    ]


def _labels_are_names(labelled: Labelled) -> bool:
    """Otherwise they are codes, and a string that resembles one does so by chance."""
    names = labelled.registry["name"].to_pylist()
    pairs = [(text, names[answer[0]]) for text, answer in labelled.answers.items() if answer]
    sample = pairs[:: len(pairs) // 2000 + 1]
    return sum(_resembles(*pair) for pair in sample) >= _NAMED_SHARE * len(sample)


def _resembles(text: str, name: str) -> bool:
    """The string has a long word of the name, or the whole of a short name such as "3M"."""
    words = set(words_of(name))
    shared = words.intersection(words_of(text))
    is_whole = shared == words and any(map(str.isalpha, words))
    return is_whole or any(len(word) > 2 for word in shared)


def folds_of(strings: Sequence[str], seed: int) -> Indices:
    return _fold(_draws(strings, seed)[:, 0])


def _fold(draws: Rows) -> Indices:
    return (draws * FOLDS).astype(np.int64)


def _draws(texts: Iterable[str], seed: int) -> Rows:
    """Two numbers in [0, 1) for each text."""
    hashes = [xxhash.xxh3_64_intdigest(correction_key(text).encode(), seed) for text in texts]
    return np.array(hashes, np.uint64).view(np.uint32).reshape(-1, 2) / 2**32
