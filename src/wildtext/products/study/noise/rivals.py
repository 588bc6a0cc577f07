"""Noise in which the rows with the strongest rival class take that class."""

from dataclasses import dataclass
from math import floor

import numpy as np

from wildtext.products.arrays import Floats, Integers, largest


@dataclass(frozen=True)
class Rivals:
    """Each row's wrong label and a score. The highest-scoring rows are flipped first."""

    labels: Integers
    scores: Floats

    def corrupt(self, true: Integers, rate: float) -> Integers:
        flipped = largest(self.scores, floor(round(rate * len(true), 6)))
        noisy = true.copy()
        noisy[flipped] = self.labels[flipped]
        return noisy


def likeliest_rivals(probabilities: Floats, true: Integers) -> Rivals:
    """Multi-epoch and multi-model noise, given the mean prediction of the epochs or models."""
    others = probabilities.copy()
    others[np.arange(len(true)), true] = -1
    return Rivals(others.argmax(axis=1), others.max(axis=1))
