"""How much each term matters, as the labelled strings show it.

These are the m-probabilities of Fellegi and Sunter's record linkage. Where "plus" is nearly always
in all of a class's strings or in none, and "silver" comes and goes, only "plus" tells them apart.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from wildtext.matcher.compiled.arrays import Indices, Rows
from wildtext.matcher.train.terms import Kind

WEIGHT = np.dtype(
    [
        ("weight", "f4"),  # for cosines: high if the term is both rare and steady
        ("examples", "f4"),  # that hold it
        # Surprise, in nats, that two strings of one class differ in the term, where...
        ("unshared", "f4"),  # both are examples
        ("omitted", "f4"),  # the class's name has it and the example does not
        ("added", "f4"),  # the example has it and the name does not
    ]
)
_TRIGRAM_WEIGHT = 0.5  # a word has several
_MOST_CERTAIN = 0.999
_COMMON = 8  # classes


class Holders(NamedTuple):
    counts: sparse.csr_array  # how many of each class's examples hold each term
    sizes: Indices  # how many examples each class has


def weigh_terms(indexed: Holders, wider: Holders, in_name: sparse.csr_array, kinds: Rows) -> Rows:
    """`wider` may have more examples than are `indexed`. They teach what common terms are worth.

    Of a rare term they would give away which classes had an example to spare.
    """
    counts = indexed.counts
    classes = ((counts + in_name) > 0).sum(axis=0)
    # A term of few classes is judged by the other terms of its kind that are as rare.
    peers = kinds.astype(np.int64) * 8 + np.minimum(np.log2(np.maximum(classes, 1)), 7).astype(int)

    def chance(own: Rows, widely: Rows) -> Rows:
        usual = (np.bincount(peers, widely[0]) + 0.5) / (np.bincount(peers, widely[1]) + 1)
        successes, tries = np.where(classes >= _COMMON, widely, own)
        return np.minimum((successes + usual[peers]) / (tries + 1), _MOST_CERTAIN)

    steady, kept, named = map(chance, _agreements(indexed, in_name), _agreements(wider, in_name))

    weights = np.zeros(len(kinds), WEIGHT)
    rarity = np.log((counts.shape[0] + 2) / (np.maximum(classes, 1) + 0.5))
    weights["weight"] = rarity * np.sqrt(np.maximum(steady, named * kept))
    weights["weight"][kinds == Kind.TRIGRAM] *= _TRIGRAM_WEIGHT
    weights["examples"] = counts.sum(axis=0)
    for field, agreement in (("unshared", steady), ("omitted", kept), ("added", named)):
        weights[field] = -np.log1p(-agreement)
    return weights


def _agreements(holders: Holders, in_name: sparse.csr_array) -> Rows:
    """Successes and tries by term, for: a second example has it too; an example keeps it from the
    name; the name has it where an example does. Every class has one vote, however large it is."""
    cells, width = holders.counts.tocoo(), in_name.shape[1]
    size = holders.sizes[cells.row]
    share = cells.data / size
    again = share * (cells.data - 1) / np.maximum(size - 1, 1)
    shares = sparse.csr_array((share, (cells.row, cells.col)), cells.shape)
    in_both = shares.multiply(in_name).sum(axis=0)
    return np.array(
        [
            [np.bincount(cells.col, values, width) for values in (again, share * (size > 1))],
            [in_both, in_name.T @ (holders.sizes > 0).astype(float)],
            [in_both, shares.sum(axis=0)],
        ]
    )
