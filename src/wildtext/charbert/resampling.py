"""Eq. 1: drawing rare classes more often than their share of the strings."""

import numpy as np
from numpy.typing import NDArray


def class_probabilities(sizes: NDArray[np.integer], q: float) -> NDArray[np.float64]:
    """Eq. 1: p_j = n_j^q / sum_i n_i^q. A class with no strings is never drawn."""
    weights = np.where(sizes > 0, sizes.astype(np.float64) ** q, 0.0)
    return weights / weights.sum()


def resample(labels: NDArray[np.int64], q: float, rng: np.random.Generator) -> NDArray[np.int64]:
    """Draw an epoch's rows: a class by Eq. 1, then any of its rows alike.

    The draws are evenly spaced, so each row comes within one of its expected count, and q = 1
    gives every row once.
    """
    sizes = np.bincount(labels)
    rows = rng.permutation(len(labels))
    chances = class_probabilities(sizes, q)[labels[rows]] / sizes[labels[rows]]
    points = (np.arange(len(rows)) + rng.random()) / len(rows)
    return rows[np.searchsorted(np.cumsum(chances[:-1]), points)]
