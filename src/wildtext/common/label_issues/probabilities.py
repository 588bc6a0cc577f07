"""Class probabilities over a shortlist, so that nothing is as large as examples by classes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

Integers = NDArray[np.integer]
Floats = NDArray[np.floating]

# Below this a model's probabilities say nothing more.
_LEAST = 1e-7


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

    def logs(self) -> Floats:
        return np.log(np.maximum(self.probabilities, _LEAST))

    def sharpened(self, power: float) -> "ClassProbabilities":
        return ClassProbabilities(self.classes, softmax(float(power) * self.logs(), axis=1))


def posterior(probabilities: Floats, likelihoods: Floats) -> Floats:
    """Bayes' rule: the chance of each candidate, given the text and also its label."""
    joint = probabilities * likelihoods + 1e-30
    return joint / joint.sum(axis=1, keepdims=True)


def count_pairs(first: Integers, second: Integers, weights: Floats, size: int) -> sparse.csr_matrix:
    return sparse.csr_matrix((weights, (first, second)), (size, size), dtype=np.float32)


def look_up(table: sparse.csr_matrix, rows: Integers, columns: Integers) -> Floats:
    """`table[rows, columns]` as a plain array. The two are broadcast together."""
    rows, columns = np.broadcast_arrays(rows, columns)
    return np.asarray(table[rows.flatten(), columns.flatten()]).reshape(rows.shape)
