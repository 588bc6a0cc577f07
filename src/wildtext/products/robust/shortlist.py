"""A few candidate classes for each title, so that nothing is as large as rows by classes."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from wildtext.products.arrays import Integers

CANDIDATES = 16

# Every class is a candidate for every title if there are few, or as long as that is affordable.
_FEW_CLASSES = 48
_MOST_CLASSES = 400
_MOST_CELLS = 12_000_000
_FEATURES_PER_CLASS = 400
_BLOCK_CELLS = 2**22


def class_profiles(
    features: sparse.csr_matrix, labels: Integers, classes: int
) -> sparse.csr_matrix:
    """Features by classes: the strongest of each class's mean title. Empty if none is needed."""
    if classes <= max(_FEW_CLASSES, min(_MOST_CLASSES, _MOST_CELLS // len(labels))):
        return sparse.csr_matrix((features.shape[1], classes), dtype=np.float32)
    ones = np.ones(len(labels), dtype=np.float32)
    members = sparse.csr_matrix((ones, (labels, np.arange(len(labels)))), (classes, len(labels)))
    profiles = members @ features
    # The root keeps a class's rarer kinds of product from being drowned by its commonest.
    np.sqrt(profiles.data, out=profiles.data)
    for weights in np.split(profiles.data, profiles.indptr[1:-1]):
        weights[np.argsort(-weights, kind="stable")[_FEATURES_PER_CLASS:]] = 0
    profiles.eliminate_zeros()
    return normalize(profiles).T.tocsr()


def shortlist(
    features: sparse.csr_matrix, profiles: sparse.csr_matrix, labels: Integers | None = None
) -> Integers:
    """The classes whose profiles are nearest to each row, and its own label if it has one."""
    rows, classes = features.shape[0], profiles.shape[1]
    if not profiles.nnz:
        return np.tile(np.arange(classes, dtype=np.int32), (rows, 1))
    candidates = np.empty((rows, CANDIDATES), dtype=np.int32)
    size = max(1, _BLOCK_CELLS // classes)
    for start in range(0, rows, size):
        block = slice(start, start + size)
        distances = -(features[block] @ profiles).toarray()
        if labels is not None:
            distances[np.arange(len(distances)), labels[block]] = -np.inf
        candidates[block] = np.argpartition(distances, CANDIDATES, axis=1)[:, :CANDIDATES]
    return np.sort(candidates, axis=1)
