"""The chance that two strings name the same institution: the paper's open-set verification."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from wildtext.matcher.cluster.vectors import StringVectors
from wildtext.matcher.compiled.arrays import Floats, Indices, Rows, groups_of
from wildtext.matcher.rerank.trees import Forest, fit_forest, sigmoid

_CHUNK = 100_000  # pairs
_MOST_HOLDERS, _BLOCK = 1000, 16


def same_institution(
    verifier: Forest, described: StringVectors, left: Indices, right: Indices
) -> Floats:
    chances = [
        sigmoid(verifier.log_odds(_features(described, left[part], right[part])))
        for part in (slice(at, at + _CHUNK) for at in range(0, len(left), _CHUNK))
    ]
    return np.concatenate([np.zeros(0, np.float32), *chances])


def fit_verifier(described: StringVectors, labels: Indices, trees: int, seed: int) -> Forest:
    """Learn from neighbours, which are the hard pairs, and from random pairs of both kinds."""
    random = np.random.default_rng(seed)
    near = neighbours(outlines(described), 6)
    by_class = np.lexsort((random.random(len(labels)), labels))
    left = np.concatenate([near[0], by_class[:-1], np.arange(len(labels))])
    right = np.concatenate([near[1], by_class[1:], random.permutation(len(labels))])
    same = labels[left] == labels[right]
    weight = np.ones(len(same), np.float32)
    return fit_forest(_features(described, left, right), same, weight, trees, seed=seed)


def outlines(described: StringVectors) -> sparse.csr_array:
    """One vector a string, in which strings of one institution tend to lie close."""
    shares = {"core": 1.0, "core_letters": 0.5, "words": 0.7, "acronyms": 0.3}
    first, *others = (share * unit_rows(described.by_kind[kind]) for kind, share in shares.items())
    joined = sum(others, first)
    used, columns = np.unique(joined.indices, return_inverse=True)
    return sparse.csr_array(
        (joined.data, columns, joined.indptr),
        (len(described.cores), max(len(used), 1)),
    )


def neighbours(
    vectors: sparse.csr_array, count: int, among: Indices | None = None
) -> tuple[Indices, Indices]:
    """Each row's (or each of `among`'s) most similar rows, as pairs with the smaller first."""
    vectors = _in_blocks(unit_rows(vectors))
    rows = np.arange(vectors.shape[0]) if among is None else among
    matrix = sparse.csr_matrix(vectors)
    found = sp_matmul_topn(matrix[rows], matrix.T.tocsr(), count + 1, threshold=0.02).tocoo()
    pairs = np.sort([rows[found.row], found.col], axis=0).astype(np.int64)
    left, right = np.divmod(np.unique(pairs[0] * matrix.shape[0] + pairs[1]), matrix.shape[0])
    return left[left != right], right[left != right]


def _in_blocks(vectors: sparse.csr_array) -> sparse.csr_array:
    """A feature of very many rows becomes one for each few successive rows, to bound the work."""
    by_feature = vectors.tocsc()
    by_feature.eliminate_zeros()
    holders, feature = np.diff(by_feature.indptr), groups_of(by_feature.indptr)
    place = np.arange(len(feature)) - by_feature.indptr[feature]
    opens = (place == 0) | (holders[feature] > _MOST_HOLDERS) & (place % _BLOCK == 0)
    cells = by_feature.data, (by_feature.indices, np.cumsum(opens))
    return sparse.csr_array(cells, (vectors.shape[0], opens.sum() + 1))


def unit_rows(vectors: sparse.csr_array) -> sparse.csr_array:
    scaled = vectors.astype(np.float32)
    scaled.data /= np.sqrt(_row_sums(vectors, vectors.data**2) + 1e-9)[groups_of(vectors.indptr)]
    return scaled


def _row_sums(vectors: sparse.csr_array, values: Floats) -> Rows:
    return np.bincount(groups_of(vectors.indptr), values, vectors.shape[0])


def _features(described: StringVectors, left: Indices, right: Indices) -> Floats:
    return np.column_stack(list(_columns(described, left, right))).astype(np.float32)


def _columns(described: StringVectors, left: Indices, right: Indices) -> Iterator[Rows]:
    """Every column is the same with `left` and `right` exchanged."""
    sides = {kind: (rows[left], rows[right]) for kind, rows in described.by_kind.items()}

    def total(vectors: sparse.csr_array) -> Rows:
        return _row_sums(vectors, vectors.data)

    for one, other in sides.values():
        shared, sizes = total(one.minimum(other)), np.sort([total(one), total(other)], axis=0)
        yield from (shared, *(sizes - shared), *(shared / (sizes + 1e-6)))
    # One string's core may be a lesser part of the other.
    for kind in ("core", "core_specific"):
        pairs = zip(sides[kind], reversed(sides["words"]), strict=True)
        found = [total(core.minimum(whole)) / (total(core) + 1e-6) for core, whole in pairs]
        yield from np.sort(found, axis=0)
    yield from np.sort([described.sureness[left], described.sureness[right]], axis=0)

    one, other = described.cities[left], described.cities[right]
    placed = (one["city"] != 0) & (other["city"] != 0)
    degrees = np.hypot(one["lat"] - other["lat"], one["lng"] - other["lng"])
    yield np.where(placed, np.nan_to_num(degrees, nan=-1), -1)
    yield np.where(placed, one["country"] == other["country"], -1)
