"""A TF-IDF index of each record's texts, which are its names and its examples."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from wildtext.matcher.compiled.arrays import (
    Floats,
    Indices,
    Ragged,
    Rows,
    groups_of,
    ragged,
    ranks,
    records,
)
from wildtext.matcher.similarity.terms import KINDS, TERM, Strings, read_strings
from wildtext.matcher.similarity.weights import weigh_terms

# These bound the work for one query, however many texts there are.
_MOST_POSTINGS = 200
_MOST_PROFILE_TERMS = 1200
_MOST_COMPARED = 60  # texts of one record


class Postings(NamedTuple):
    """For each term, the unit vectors in which it weighs most, as a sparse matrix."""

    values: Floats
    vectors: NDArray[np.int32]
    offsets: NDArray[np.int32]
    owner: Indices  # the record of each vector


class TfidfIndex(NamedTuple):
    strings: Strings
    vocabulary: NDArray[np.uint64]
    weights: Rows  # of WEIGHT, by term
    names: Ragged  # maps a record to its names' positions in `strings`
    texts: Ragged  # the same for its names and examples
    sizes: Indices  # how many texts each record has
    examples: Indices  # how many of those are examples
    profiles: Ragged  # by record: the terms of all its texts
    text_postings: Postings
    profile_postings: Postings


def build_tfidf_index(texts: list[str], record: Indices, is_name: Rows, size: int) -> TfidfIndex:
    """The texts are sorted by their `record`, and each record's main name comes first."""
    strings, vocabulary = read_strings(texts)
    kinds = np.append(np.full(len(vocabulary), KINDS), np.arange(KINDS)).astype(np.uint8)
    for kind in reversed(range(KINDS)):
        kinds[strings.terms.rows["term"][strings.terms.rows["kind"] == kind]] = kind
    by_text, position = term_matrix(strings.terms, len(kinds)), np.arange(len(texts))
    place, sizes = position - record.searchsorted(record), np.bincount(record, minlength=size)

    def term_counts(chosen: Rows) -> sparse.csr_array:
        cells = np.ones(chosen.sum(), np.float32), (record[chosen], position[chosen])
        return sparse.csr_array(cells, (size, len(texts))) @ by_text

    is_main = is_name & (place == 0)
    in_name, counts = term_counts(is_main), term_counts(~is_main)
    weights = weigh_terms(in_name, counts, np.bincount(record[~is_main], minlength=size), kinds)

    cells = (in_name + counts).tocoo()
    share = (cells.data / sizes[cells.row]).astype(np.float32)
    kept = _among_best(cells.row, share * weights["weight"][cells.col], _MOST_PROFILE_TERMS)
    row, term, share = cells.row[kept], cells.col[kept], share[kept]
    profiles = ragged(row, records(TERM, len(term), term=term, share=share, kind=kinds[term]), size)
    compared = place < _MOST_COMPARED
    return TfidfIndex(
        strings,
        vocabulary,
        weights,
        ragged(record[compared & is_name], position[compared & is_name], size),
        ragged(record[compared], position[compared], size),
        sizes,
        np.bincount(record[~is_name], minlength=size),
        profiles,
        _post(by_text, weights, record),
        _post(term_matrix(profiles, len(kinds)).sqrt(), weights, np.arange(size)),
    )


def nearest(vectors: sparse.csr_array, postings: Postings, count: int) -> tuple[Indices, Indices]:
    """Pairs of a query and the record of one of its `count` nearest vectors."""
    shape = (vectors.shape[1], max(len(postings.owner), 1))
    posted = sparse.csr_matrix((postings.values, postings.vectors, postings.offsets), shape)
    found = sp_matmul_topn(sparse.csr_matrix(vectors), posted, count, threshold=0.0).tocoo()
    return found.row.astype(np.int64), postings.owner[found.col]


def term_matrix(terms: Ragged, width: int) -> sparse.csr_array:
    cells = terms.rows["share"].copy(), terms.rows["term"].copy(), terms.offsets.astype(np.int32)
    return sparse.csr_array(cells, (len(terms.offsets) - 1, width))


def unit_vectors(vectors: sparse.csr_array, weight: Floats) -> sparse.csr_array:
    values, row = vectors.data * weight[vectors.indices], groups_of(vectors.indptr)
    values /= np.sqrt(np.bincount(row, values**2, vectors.shape[0]) + 1e-9)[row]
    return sparse.csr_array((values, vectors.indices, vectors.indptr), vectors.shape)


def _post(vectors: sparse.csr_array, weights: Rows, owner: Indices) -> Postings:
    by_term = unit_vectors(vectors, weights["weight"]).T.tocsr()
    by_term.data *= _among_best(groups_of(by_term.indptr), by_term.data, _MOST_POSTINGS)
    by_term.eliminate_zeros()
    return Postings(
        by_term.data, by_term.indices.astype(np.int32), by_term.indptr.astype(np.int32), owner
    )


def _among_best(groups: Rows, scores: Rows, most: int) -> NDArray[np.bool_]:
    """Whether each row is among the `most` highest of its group."""
    kept = np.bincount(groups)[groups] <= most
    kept[~kept] = ranks(groups[~kept], scores[~kept]) < most
    return kept
