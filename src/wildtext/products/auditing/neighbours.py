"""The examples of a class that are most like a title: evidence, and the reason shown for it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from wildtext.products.arrays import Floats, Integers

NO_EXAMPLE = -1
NEAREST = 3

_MOST_MEMBERS = 1500
_BLOCK = 2000


@dataclass(frozen=True)
class Neighbours:
    # For each query, the nearest examples first; NO_EXAMPLE where the class has no more.
    examples: Integers
    # Their TF-IDF cosines with the query; 0 where there is no example.
    similarities: Floats


def nearest_in_class(
    known: sparse.csr_matrix, labels: Integers, queries: sparse.csr_matrix, classes: Integers
) -> Neighbours:
    """Each query's neighbours among the `known` rows whose label is its entry of `classes`."""
    shape = len(classes), NEAREST
    found = Neighbours(np.full(shape, NO_EXAMPLE), np.zeros(shape))
    members_of = _positions(labels)
    for label, asking in _positions(classes).items():
        members = members_of.get(label, asking[:0])
        members = members[:: 1 + len(members) // _MOST_MEMBERS]
        for block in np.split(asking, range(_BLOCK, len(asking), _BLOCK)):
            cosines, rows = _cosines(queries[block], known[members]), np.arange(len(block))
            for rank in range(min(NEAREST, len(members))):
                best = cosines.argmax(axis=1)
                found.examples[block, rank] = members[best]
                found.similarities[block, rank] = cosines[rows, best]
                cosines[rows, best] = -1
    return found


def _cosines(first: sparse.csr_matrix, second: sparse.csr_matrix) -> Floats:
    # Columns are renumbered, since a sparse product takes time for each one, used or not.
    columns, used = pd.factorize(np.concatenate([first.indices, second.indices]))
    left, right = (
        sparse.csr_matrix((part.data, own, part.indptr), (part.shape[0], len(used)))
        for part, own in zip((first, second), np.split(columns, [first.nnz]), strict=True)
    )
    return (left @ right.T).toarray()


def _positions(values: Integers) -> dict:
    return pd.Series(values).groupby(values).indices
