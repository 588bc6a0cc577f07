"""The pairs of strings that are worth comparing."""

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from wildtext.matcher.compiled.arrays import Indices, groups_of
from wildtext.matcher.similarity.index import unit_vectors

_MOST_HOLDERS, _BLOCK = 300, 16


def neighbours(
    vectors: sparse.csr_array, count: int, among: Indices | None = None
) -> tuple[Indices, Indices]:
    """Each row's (or each of `among`'s) most similar rows, as pairs with the smaller first."""
    vectors = _in_blocks(unit_vectors(vectors, np.ones(vectors.shape[1], np.float32)))
    rows = np.arange(vectors.shape[0]) if among is None else among
    matrix = sparse.csr_matrix(vectors)
    found = sp_matmul_topn(matrix[rows], matrix.T.tocsr(), count + 1, threshold=0.02).tocoo()
    pairs = np.sort([rows[found.row], found.col], axis=0).astype(np.int64)
    left, right = np.divmod(np.unique(pairs[0] * matrix.shape[0] + pairs[1]), matrix.shape[0])
    return left[left != right], right[left != right]


def _in_blocks(vectors: sparse.csr_array) -> sparse.csr_array:
    """Split a very common term into one for each few successive rows, so the work stays linear."""
    by_term = vectors.tocsc()
    by_term.eliminate_zeros()
    holders, term = np.diff(by_term.indptr), groups_of(by_term.indptr)
    place = np.arange(len(term)) - by_term.indptr[term]
    opens = (place == 0) | (holders[term] > _MOST_HOLDERS) & (place % _BLOCK == 0)
    cells = by_term.data, (by_term.indices, np.cumsum(opens))
    return sparse.csr_array(cells, (vectors.shape[0], opens.sum() + 1))
