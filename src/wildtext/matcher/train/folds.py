"""Folds for training: the examples that an index keeps, and the held-out strings that query it.

A string's fold, and a class's, depend on its own text alone, so new rows move no old ones.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
import xxhash

from wildtext.matcher.boosting.fitting import Mask
from wildtext.matcher.compiled.arrays import Indices, Rows, ranks
from wildtext.matcher.text.inputs import correction_key
from wildtext.matcher.train.labels import Answer

FOLDS = 10
_QUERIED_SHARE = 0.3  # of the strings of a class that is held out


@dataclass(frozen=True)
class Fold:
    number: int
    examples: pd.DataFrame  # `text` and `record`
    is_unseen: Mask  # by record: the index lacks it altogether
    queries: Indices  # among the labelled strings
    truth: list[Answer]  # each query's classes, of those that the index has
    is_labelled: Mask  # whether the query's class has other labelled strings
    is_typical: Mask  # whether it stands for new strings, and so belongs in the report


class TrainingSet:
    """Labelled strings in random order. `string` and `record` list their labels as pairs."""

    def __init__(
        self, answers: dict[str, Answer], ids: list[str], has_names: Mask, seed: int
    ) -> None:
        # Spellings that differ only in case are one example.
        strings = list({(correction_key(s), answer): s for s, answer in answers.items()}.values())
        draws = _draws(strings, seed)
        order = np.argsort(draws[:, 1], kind="stable")
        self.strings = [strings[at] for at in order]
        self.answers = [answers[string] for string in self.strings]
        self.string = np.repeat(np.arange(len(strings)), list(map(len, self.answers)))
        self.record = np.fromiter(chain.from_iterable(self.answers), np.int64)
        self.groups = np.arange(len(strings)) + len(ids)  # the strings of a class share one
        self.groups[self.string] = self.record
        self._draws, self._has_names = draws[order], has_names
        self._class_folds = folds_of(ids, seed + 1)

    def examples(self, without_fold: int = -1) -> pd.DataFrame:
        return self._pairs(_fold(self._draws[self.string, 0]) != without_fold)

    def fold(self, number: int, most: int) -> Fold:
        """Hold out a tenth of the strings, a tenth of the classes, and the examples of another
        tenth, so that the trees also see queries for entities that have only a name."""
        string, record, classes = self.string, self.record, len(self._class_folds)
        sizes = np.bincount(record, minlength=classes)
        is_unseen = (self._class_folds == number) & (sizes > 0)
        is_stripped = (self._class_folds == (number + 1) % FOLDS) & self._has_names & (sizes > 1)
        is_hidden = is_unseen | is_stripped
        is_query = np.where(
            self._any(is_hidden[record]),
            self._draws[:, 1] < _QUERIED_SHARE,
            _fold(self._draws[:, 0]) == number,
        )
        is_query[is_query] = ranks(np.zeros(is_query.sum()), self._draws[is_query, 0]) < most
        kept = ~is_query[string] & ~is_hidden[record]
        # Drop one example of each class that gave no query, so that its size cannot leak the label.
        is_whole = np.bincount(record, is_query[string], classes) == 0
        is_first = ranks(record, np.random.default_rng(number).random(len(record))) == 0
        kept &= ~(is_whole[record] & is_first)

        has_examples = np.bincount(record[kept], minlength=classes) > 0
        is_findable = has_examples | self._has_names & ~is_unseen
        queries = np.flatnonzero(is_query)
        truth = [tuple(each for each in self.answers[at] if is_findable[each]) for at in queries]
        is_labelled, is_typical = self._any(has_examples[record]), ~self._any(is_stripped[record])
        return Fold(
            number,
            self._pairs(kept),
            is_unseen,
            queries,
            truth,
            is_labelled[queries],
            is_typical[queries],
        )

    def _any(self, marked: Mask) -> Mask:
        """Whether any of each string's labels is marked."""
        return np.bincount(self.string, marked, len(self.strings)) > 0

    def _pairs(self, kept: Mask) -> pd.DataFrame:
        texts = pd.array([self.strings[at] for at in self.string[kept]], "str")
        return pd.DataFrame({"text": texts, "record": self.record[kept]})


def folds_of(strings: Sequence[str], seed: int) -> Indices:
    return _fold(_draws(strings, seed)[:, 0])


def _fold(draws: Rows) -> Indices:
    return (draws * FOLDS).astype(np.int64)


def _draws(texts: Iterable[str], seed: int) -> Rows:
    """Two numbers in [0, 1) for each text."""
    hashes = [xxhash.xxh3_64_intdigest(correction_key(text).encode(), seed) for text in texts]
    return np.array(hashes, np.uint64).view(np.uint32).reshape(-1, 2) / 2**32
