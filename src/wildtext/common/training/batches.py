"""Which rows make each batch. Only row numbers are held, so the data can stay on disk."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray

Rows = NDArray[np.int64]
Batch = dict[str, torch.Tensor]

# Sorting this many batches at a time removes most padding and keeps the order random.
SORTED_TOGETHER = 50


class Batches(Protocol):
    """Training data. All randomness must come from `rng`, so that a resumed run repeats it."""

    def plan(self, batch_size: int, rng: np.random.Generator) -> Sequence[Rows]:
        """The rows of each batch of one epoch; every epoch has as many batches."""

    def collate(self, rows: Rows, rng: np.random.Generator) -> Batch:
        """Read these rows and make their tensors."""


def length_bucketed_batches(
    rows: Rows, lengths: NDArray[np.integer], batch_size: int, rng: np.random.Generator
) -> list[Rows]:
    """Shuffle `rows` into batches whose members have about the same `lengths[row]`."""
    batches = []
    for pool in _cut(rng.permutation(rows), batch_size * SORTED_TOGETHER):
        batches += _cut(pool[np.argsort(lengths[pool], kind="stable")], batch_size)
    return [batches[position] for position in rng.permutation(len(batches))]


def shortest_first(lengths: NDArray[np.integer], batch_size: int) -> list[Rows]:
    """Batches of all rows with the least padding, for inference."""
    return _cut(np.argsort(lengths, kind="stable"), batch_size)


def fill_by_length(rows: Rows, lengths: NDArray[np.integer], tokens: int) -> list[Rows]:
    """Sort `rows`, longest first, into batches that hold at most `tokens` once padded."""
    rows = rows[np.argsort(-lengths[rows], kind="stable")]
    batches = []
    while len(rows):
        size = max(1, tokens // max(1, lengths[rows[0]]))
        batches.append(rows[:size])
        rows = rows[size:]
    return batches


def _cut(rows: Rows, size: int) -> list[Rows]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
