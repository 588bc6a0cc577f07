"""Class probabilities over a shortlist, so that nothing is as large as examples by classes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Integers = NDArray[np.integer]
Floats = NDArray[np.floating]

# Below this a model's probabilities say nothing more.
LEAST = 1e-7
_BLOCK = 20_000


@dataclass(frozen=True)
class ClassProbabilities:
    """Each example's candidate classes, and their probabilities."""

    classes: Integers
    probabilities: Floats

    def best(self) -> Integers:
        return self.classes[np.arange(len(self.classes)), self.probabilities.argmax(axis=1)]

    def of(self, labels: Integers) -> Floats:
        return (self.probabilities * (self.classes == labels[:, None])).sum(axis=1)

    def take(self, rows: Integers) -> "ClassProbabilities":
        return ClassProbabilities(self.classes[rows], self.probabilities[rows])

    def including(self, labels: Integers) -> "ClassProbabilities":
        """Where a label is no candidate, it takes the place of the least likely one."""
        rows = np.flatnonzero(~(self.classes == labels[:, None]).any(axis=1))
        classes, probabilities = self.classes.copy(), self.probabilities.copy()
        classes[rows, probabilities[rows].argmin(axis=1)] = labels[rows]
        return ClassProbabilities(classes, probabilities)

    def pooled(self, weights: sparse.csr_matrix, groups: Integers) -> "ClassProbabilities":
        """Each example's probabilities as the geometric mean that its group's weights give.

        `weights` is groups by examples. A class that an example lacks counts as its least likely.
        """
        logs = np.log(np.maximum(self.probabilities, LEAST))
        logs -= logs.min(axis=1, keepdims=True)
        starts = np.arange(len(logs) + 1) * logs.shape[1]
        spread = sparse.csr_matrix((logs.ravel(), self.classes.ravel(), starts))
        means = (weights @ spread).sorted_indices()
        for start in range(0, len(logs), _BLOCK):
            block = slice(start, start + _BLOCK)
            logs[block] = means[groups[block, None], self.classes[block]].toarray()
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        return ClassProbabilities(self.classes, odds / odds.sum(axis=1, keepdims=True))


def posterior(probabilities: Floats, likelihoods: Floats) -> Floats:
    """Bayes' rule: the chance of each candidate, given the text and also its label."""
    joint = probabilities * likelihoods + 1e-30
    return joint / joint.sum(axis=1, keepdims=True)


def count_pairs(
    first: Integers, second: Integers, weights: Floats, shape: tuple[int, int]
) -> sparse.csr_matrix:
    return sparse.csr_matrix((weights, (first, second)), shape, dtype=np.float32)


def look_up(table: sparse.csr_matrix, rows: Integers, candidates: Integers) -> Floats:
    """`table[rows[i], candidates[i, j]]`, shaped like `candidates`."""
    cells = table[np.repeat(rows, candidates.shape[1]), candidates.ravel()]
    return np.asarray(cells).reshape(candidates.shape)
