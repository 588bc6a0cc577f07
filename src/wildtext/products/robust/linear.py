"""Softmax regression over each row's candidates, with every fold trained in the same pass.

The weights are one flat table. A feature's weights start at its offset and run class by class,
with the folds side by side, so that all folds cost one trip to memory. Where features by classes
would not fit, the offsets overlap, as in feature hashing.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numba import njit
from scipy import sparse

from wildtext.common.kernels import kernel
from wildtext.products.arrays import Floats, Integers

MAX_WEIGHTS = 2**25

# A row in this fold is held out of none.
EVERY_FOLD = -1


@dataclass(frozen=True)
class Linear:
    offsets: Integers
    # One column for each fold.
    weights: Floats

    @classmethod
    def zeros(cls, features: int, classes: int, folds: int) -> Self:
        size = min(features * classes, MAX_WEIGHTS)
        if size == features * classes:
            offsets = np.arange(features) * classes
        else:
            offsets = np.random.default_rng(0).integers(size - classes, size=features)
        return cls(offsets, np.zeros((size, folds), dtype=np.float32))

    def is_hashed(self, classes: int) -> bool:
        return len(self.weights) < len(self.offsets) * classes

    def learn(
        self,
        features: sparse.csr_matrix,
        candidates: Integers,
        likelihoods: Floats,
        steps: Floats,
        held_out: Integers,
        order: Integers,
    ) -> None:
        """Raise log Σ p(class)·likelihood(class), row by row in `order`, with a falling step.

        A likelihood is the chance of the row's label if it truly is of that class. One-hot
        likelihoods give cross-entropy; others let a row that contradicts the model count less.
        """
        matrix = features.indptr, features.indices, features.data
        targets = likelihoods.astype(np.float32), steps, held_out
        _learn(self.weights, self.offsets, matrix, candidates, targets, order)

    def scores(self, features: sparse.csr_matrix, candidates: Integers, folds: Integers) -> Floats:
        """Each row's scores for its candidates, from the weights of its entry in `folds`."""
        matrix = features.indptr, features.indices, features.data
        return _scores(self.weights, self.offsets, matrix, candidates, folds)

    def add(self, weights: sparse.csr_matrix, fold: int) -> None:
        """Add a matrix of features by classes to one fold's weights."""
        entries = weights.tocoo()
        self.weights[self.offsets[entries.row] + entries.col, fold] += entries.data

    def times(self, factor: float) -> "Linear":
        return Linear(self.offsets, factor * self.weights)


@partial(kernel, fastmath=True)
def _learn(
    weights: Floats,
    offsets: Integers,
    matrix: tuple,
    candidates: Integers,
    targets: tuple,
    order: Integers,
) -> None:
    likelihoods, steps, held_out = targets
    scores = np.empty((candidates.shape[1], weights.shape[1]), dtype=np.float32)
    for done, row in enumerate(order):
        scores[:] = 0
        _exchange(weights, offsets, matrix, row, candidates[row], scores, False)
        step = steps[row] * (1 - done / len(order))
        for fold in range(weights.shape[1]):
            _gradient(scores[:, fold], likelihoods[row], 0.0 if fold == held_out[row] else step)
        _exchange(weights, offsets, matrix, row, candidates[row], scores, True)


@partial(kernel, fastmath=True)
def _scores(
    weights: Floats, offsets: Integers, matrix: tuple, candidates: Integers, folds: Integers
) -> Floats:
    chosen = np.empty(candidates.shape, dtype=np.float32)
    scores = np.empty((candidates.shape[1], weights.shape[1]), dtype=np.float32)
    for row in range(len(candidates)):
        scores[:] = 0
        _exchange(weights, offsets, matrix, row, candidates[row], scores, False)
        for place in range(len(scores)):
            chosen[row, place] = scores[place, folds[row]]
    return chosen


@njit(fastmath=True)
def _gradient(scores: Floats, likelihoods: Floats, step: float) -> None:
    """Replace the scores by step × (posterior − prediction)."""
    top, total, evidence = scores.max(), 0.0, 1e-30
    for place in range(len(scores)):
        scores[place] = np.exp(max(scores[place] - top, np.float32(-30)))
        total += scores[place]
        evidence += scores[place] * likelihoods[place]
    for place in range(len(scores)):
        scores[place] *= step * (likelihoods[place] / evidence - 1 / total)


@njit(fastmath=True)
def _exchange(
    weights: Floats,
    offsets: Integers,
    matrix: tuple,
    row: int,
    classes: Integers,
    scores: Floats,
    write: bool,
) -> None:
    """Add a row's weights into `scores` or, to `write`, add `scores` into those weights."""
    starts, columns, values = matrix
    folds = weights.shape[1]
    table, flat = weights.reshape(-1), scores.reshape(-1)
    # Neighbouring classes make one long run, which the compiler turns into vector arithmetic.
    runs = 1 if classes[-1] - classes[0] == len(classes) - 1 else len(classes)
    width = len(flat) // runs
    for entry in range(starts[row], starts[row + 1]):
        offset, value = offsets[columns[entry]], values[entry]
        for run in range(runs):
            # Unsigned, because a check for negative indices would stop that.
            there, here = np.uint64((offset + classes[run]) * folds), np.uint64(run * width)
            if write:
                for step in range(np.uint64(width)):
                    table[there + step] += value * flat[here + step]
            else:
                for step in range(np.uint64(width)):
                    flat[here + step] += value * table[there + step]
