"""Naive Bayes weights for rare n-grams, such as those of a model number.

SGD learns nothing from "Bosch KGN34 fridge freezer" once it knows "fridge freezer", so it cannot
place a bare "Bosch KGN34", whose own label is the likeliest to be wrong. Counting learns from both.
"""

import numpy as np
from scipy import sparse

from wildtext.products.arrays import Floats, Integers

# An n-gram is rare if at most this share of the titles has it.
_RARE = 0.002
_SMOOTHING = 0.01


def rare_ngrams(features: sparse.csr_matrix) -> sparse.csr_matrix:
    """The features, with zeros for the common n-grams."""
    is_rare = np.bincount(features.indices) <= _RARE * features.shape[0]
    rare = features.copy()
    rare.data *= is_rare[features.indices]
    rare.eliminate_zeros()
    return rare


def log_counts(
    features: sparse.csr_matrix, labels: Integers, weights: Floats, classes: int
) -> sparse.csr_matrix:
    """Features by classes: log(1 + count / smoothing), where each row counts by its weight."""
    members = sparse.csr_matrix((weights, (np.arange(len(labels)), labels)), (len(labels), classes))
    return (features.T @ members / _SMOOTHING).log1p()
