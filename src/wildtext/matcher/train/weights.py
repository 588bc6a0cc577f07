"""How much each term matters, as the labelled strings show it.

These are the m-probabilities of Fellegi and Sunter's record linkage. Where "plus" is nearly always
in all of a class's strings or in none, and "silver" comes and goes, only "plus" tells them apart.
"""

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


def weigh_terms(
    counts: sparse.csr_array, sizes: Indices, in_name: sparse.csr_array, kinds: Rows
) -> Rows:
    """`counts` says how many of each class's `sizes` examples hold each term.

    Every class has one vote, so that a large one does not speak for the rest.
    """
    classes = ((counts + in_name) > 0).sum(axis=0)
    # A term of few classes is judged by the other terms of its kind that are as rare.
    peers = kinds.astype(np.int64) * 8 + np.minimum(np.log2(np.maximum(classes, 1)), 7).astype(int)

    def chance(successes: Rows, tries: Rows) -> Rows:
        usual = (np.bincount(peers, successes) + 0.5) / (np.bincount(peers, tries) + 1)
        return np.minimum((successes + usual[peers]) / (tries + 1), _MOST_CERTAIN)

    cells = counts.tocoo()
    size, holders = sizes[cells.row], cells.data
    share = holders / size
    again = share * (holders - 1) / np.maximum(size - 1, 1)
    steady = chance(*(np.bincount(cells.col, x, len(kinds)) for x in (again, share * (size > 1))))
    shares = sparse.csr_array((share, (cells.row, cells.col)), counts.shape)
    in_both = shares.multiply(in_name).sum(axis=0)
    kept = chance(in_both, in_name.T @ (sizes > 0).astype(float))
    named = chance(in_both, shares.sum(axis=0))

    weights = np.zeros(len(kinds), WEIGHT)
    rarity = np.log((counts.shape[0] + 2) / (np.maximum(classes, 1) + 0.5))
    weights["weight"] = rarity * np.sqrt(np.maximum(steady, named * kept))
    weights["weight"][kinds == Kind.TRIGRAM] *= _TRIGRAM_WEIGHT
    weights["examples"] = counts.sum(axis=0)
    for field, agreement in (("unshared", steady), ("omitted", kept), ("added", named)):
        weights[field] = -np.log1p(-agreement)
    return weights
