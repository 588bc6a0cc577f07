"""Training strings kept in a temporary file, so that a corpus need not fit in memory."""

import mmap
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import xxhash
from numpy.typing import NDArray

from wildtext.common.errors import WildtextError
from wildtext.common.fingerprint import digest_of

CURVE_STRINGS = 1000


class Texts:
    """Strings by row number. Only their offsets are held in memory."""

    def __init__(self, texts: Iterable[str]) -> None:
        ends = array("q", [0])
        with tempfile.TemporaryFile() as file:
            for text in texts:
                ends.append(ends[-1] + file.write(text.encode()))
            if ends[-1] == 0:
                raise WildtextError("there are no strings to train on")
            file.flush()
            self._bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._ends = ends
        self.lengths: NDArray[np.int64] = np.diff(ends)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: int) -> str:
        return self._bytes[self._ends[row] : self._ends[row + 1]].decode()

    def __iter__(self) -> Iterator[str]:
        return (self[row] for row in range(len(self)))

    def take(self, rows: Iterable[int]) -> list[str]:
        return [self[row] for row in rows]

    @cached_property
    def digest(self) -> str:
        return digest_of([xxhash.xxh3_128_hexdigest(self._bytes), self.lengths])


@dataclass(frozen=True)
class Validation:
    """Held-out strings in random order, few enough to keep in memory."""

    texts: list[str]
    labels: list[str]

    def __len__(self) -> int:
        return len(self.texts)

    def for_curves(self) -> "Validation":
        """As many as can be scored again and again during training."""
        return Validation(self.texts[:CURVE_STRINGS], self.labels[:CURVE_STRINGS])


class Examples:
    """Labelled strings: row `r` is `texts[r]`, of the class `classes[labels[r]]`."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        codes: dict[str, int] = {}
        labels = array("q")

        def texts() -> Iterator[str]:
            for text, label in pairs:
                labels.append(codes.setdefault(label, len(codes)))
                yield text

        self.texts = Texts(texts())
        self.classes = list(codes)
        self.labels: NDArray[np.int64] = np.array(labels)
        self.class_sizes: NDArray[np.int64] = np.bincount(self.labels)

    @classmethod
    def of(cls, batches: Iterable[pa.RecordBatch]) -> Self:
        """From Arrow batches with the columns `text` and `label`."""
        return cls(
            pair
            for batch in batches
            for pair in zip(batch["text"].to_pylist(), batch["label"].to_pylist(), strict=True)
        )

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return zip(self.texts, (self.classes[label] for label in self.labels), strict=True)

    def sample_each_class(self, most: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Up to `most` random rows of every class, class by class."""
        rows = np.lexsort((rng.random(len(self)), self.labels))
        starts = np.cumsum(self.class_sizes) - self.class_sizes
        return rows[np.arange(len(rows)) - starts[self.labels[rows]] < most]

    @cached_property
    def digest(self) -> str:
        return digest_of([self.texts.digest, self.labels])
