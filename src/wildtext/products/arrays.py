"""Names for the arrays that the product code passes around."""

import numpy as np
from numpy.typing import NDArray

# Class numbers or row numbers.
Integers = NDArray[np.integer]
Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]


def one_hot(labels: Integers, classes: int) -> Floats:
    rows = np.zeros((len(labels), classes), dtype=np.float32)
    rows[np.arange(len(labels)), labels] = 1
    return rows


def largest(scores: Floats, count: int) -> Integers:
    """Positions of the `count` highest scores along the last axis; a tie goes to the earlier."""
    return np.argsort(-scores, axis=-1, kind="stable")[..., :count]
