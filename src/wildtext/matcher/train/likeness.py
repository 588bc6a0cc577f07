"""An index of classes by the terms of their names and examples, and the search through it."""

from collections.abc import Sequence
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
from wildtext.matcher.train.terms import KINDS, TERM, Strings, read_strings, take_lists
from wildtext.matcher.train.weights import Holders, weigh_terms

# These bound the work for one string, however many examples there are.
_MOST_POSTINGS = 200
_MOST_PROFILE_TERMS = 1200
_MOST_COMPARED = 40  # examples of one class


class Postings(NamedTuple):
    """For each term, the unit vectors in which it weighs most, as a sparse matrix."""

    values: Floats
    vectors: NDArray[np.int32]
    offsets: NDArray[np.int32]
    owner: Indices  # the class of each vector


class Texts(NamedTuple):
    """The classes' names and the labelled strings, read once for every index that is built."""

    strings: Strings
    vocabulary: NDArray[np.uint64]
    kinds: NDArray[np.uint8]  # of each term


class Likeness(NamedTuple):
    texts: Texts
    weights: Rows  # of WEIGHT, by term
    names: Ragged  # by class, as positions among the strings
    examples: Ragged  # the same
    sizes: Indices  # how many examples each class has
    profiles: Ragged  # by class: the terms of its examples
    name_postings: Postings
    example_postings: Postings
    profile_postings: Postings


def read_texts(written: Sequence[str]) -> Texts:
    strings, vocabulary = read_strings(written)
    kinds = np.append(np.full(len(vocabulary), KINDS), np.arange(KINDS)).astype(np.uint8)
    for kind in reversed(range(KINDS)):
        kinds[strings.terms.rows["term"][strings.terms.rows["kind"] == kind]] = kind
    return Texts(strings, vocabulary, kinds)


def build_likeness(
    texts: Texts, names: Ragged, examples: Ragged, spare: Ragged | None = None
) -> Likeness:
    """Each lists each class's strings. `spare` ones only help to weigh the terms."""
    kinds, classes, width = texts.kinds, len(names.offsets) - 1, len(texts.kinds)
    name_class, example_class = groups_of(names.offsets), groups_of(examples.offsets)
    (name_rows, in_name), (example_rows, counts) = _held(texts, names), _held(texts, examples)
    sizes = np.diff(examples.offsets)
    indexed = wider = Holders(counts, sizes)
    if spare is not None:
        wider = Holders(counts + _held(texts, spare)[1], sizes + np.diff(spare.offsets))
    weights = weigh_terms(indexed, wider, in_name.sign(), kinds)

    cells = counts.tocoo()
    share = (cells.data / sizes[cells.row]).astype(np.float32)
    kept = _among_best(cells.row, share * weights["weight"][cells.col], _MOST_PROFILE_TERMS)
    row, term, share = cells.row[kept], cells.col[kept], share[kept]
    profiles = ragged(
        row, records(TERM, len(term), term=term, share=share, kind=kinds[term]), classes
    )
    # A class's vector leans on its name as on all of its examples together.
    outlines = _matrix(profiles, np.sqrt(profiles.rows["share"]), width) + in_name.sign()
    compared = np.arange(len(example_class)) - examples.offsets[example_class] < _MOST_COMPARED
    return Likeness(
        texts,
        weights,
        names,
        ragged(example_class[compared], examples.rows[compared], classes),
        sizes,
        profiles,
        _post(name_rows, weights, name_class),
        _post(example_rows, weights, example_class),
        _post(outlines, weights, np.arange(classes)),
    )


def nearest(
    queries: Strings, weights: Rows, postings: Postings, count: int
) -> tuple[Indices, Indices, Floats]:
    """The string, the class and the cosine, for the `count` vectors that are most like each."""
    vectors = unit_vectors(queries, weights)
    shape = (len(weights), max(len(postings.owner), 1))
    posted = sparse.csr_matrix((postings.values, postings.vectors, postings.offsets), shape)
    found = sp_matmul_topn(sparse.csr_matrix(vectors), posted, count, threshold=0.0).tocoo()
    return found.row.astype(np.int64), postings.owner[found.col], found.data


def unit_vectors(strings: Strings, weights: Rows) -> sparse.csr_array:
    return _unit(_matrix(strings.terms, strings.terms.rows["share"], len(weights)), weights)


def _matrix(terms: Ragged, values: Floats, width: int) -> sparse.csr_array:
    columns, offsets = terms.rows["term"].astype(np.int32), terms.offsets.astype(np.int32)
    return sparse.csr_array(
        (values.astype(np.float32), columns, offsets), (len(offsets) - 1, width)
    )


def _held(texts: Texts, members: Ragged) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The terms of each member, and how many members of each class hold each term."""
    terms, size = take_lists(texts.strings.terms, members.rows), len(members.rows)
    by_member = _matrix(terms, terms.rows["share"], len(texts.kinds))
    cells = np.arange(size, dtype=np.int32), members.offsets.astype(np.int32)
    belongs = sparse.csr_array((np.ones(size, np.float32), *cells), (len(cells[1]) - 1, size))
    return by_member, belongs @ by_member


def _unit(vectors: sparse.csr_array, weights: Rows) -> sparse.csr_array:
    values, row = vectors.data * weights["weight"][vectors.indices], groups_of(vectors.indptr)
    values /= np.sqrt(np.bincount(row, values**2, vectors.shape[0]) + 1e-9)[row]
    return sparse.csr_array((values, vectors.indices, vectors.indptr), vectors.shape)


def _post(vectors: sparse.csr_array, weights: Rows, owner: Indices) -> Postings:
    by_term = _unit(vectors, weights).T.tocsr()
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
