"""How much each term matters: its rarity, and how steadily an entity's texts keep it.

The latter are the m-probabilities of Fellegi and Sunter's record linkage. "Plus" is in all of a
phone's titles or in none, so it tells phones apart. "Silver" comes and goes, so it does not.
"""

import numpy as np
from scipy import sparse

from wildtext.matcher.compiled.arrays import Indices, Rows
from wildtext.matcher.similarity.terms import Kind

WEIGHT = np.dtype(
    [
        ("weight", "f4"),  # for cosines: high if the term is both rare and steady
        ("rarity", "f4"),  # inverse document frequency, from 0 to 1
        ("texts", "f4"),  # that hold it
        # The cost, in nats, of two texts of one record differing in the term, where...
        ("unshared", "f4"),  # neither is the record's main name
        ("omitted", "f4"),  # the main name has it and the other text does not
        ("added", "f4"),  # the other text has it and the main name does not
    ]
)
_TRIGRAM_WEIGHT = 0.5  # a word has several
_MOST_CERTAIN = 0.999
_PRIOR_TRIES = 4


def weigh_terms(
    in_name: sparse.csr_array, counts: sparse.csr_array, sizes: Indices, kinds: Rows
) -> Rows:
    """Both matrices are records by terms. `in_name` marks the terms of the main name, and `counts`
    says how many of the record's `sizes` other texts hold each."""
    holders = ((counts + in_name) > 0).sum(axis=0)
    # A term is smoothed towards the other terms of its kind that are about as rare.
    peers = kinds.astype(np.int64) * 8 + np.minimum(np.log2(np.maximum(holders, 1)), 7).astype(int)

    def chance(successes: Rows, tries: Rows) -> Rows:
        usual = np.bincount(peers, successes) + _PRIOR_TRIES / 2
        usual /= np.bincount(peers, tries) + _PRIOR_TRIES
        return np.minimum((successes + usual[peers]) / (tries + 1), _MOST_CERTAIN)

    # Every record has one vote, however many texts it has.
    cells, width = counts.tocoo(), len(kinds)
    size = sizes[cells.row]
    share = cells.data / size
    shares = sparse.csr_array((share, (cells.row, cells.col)), cells.shape)
    again = share * (cells.data - 1) / np.maximum(size - 1, 1)
    in_both = shares.multiply(in_name).sum(axis=0)
    steady = chance(*(np.bincount(cells.col, v, width) for v in (again, share * (size > 1))))
    kept = chance(in_both, in_name.T @ (sizes > 0).astype(float))
    named = chance(in_both, shares.sum(axis=0))

    weights, records = np.zeros(len(kinds), WEIGHT), len(sizes) + 2
    weights["rarity"] = np.log(records / (np.maximum(holders, 1) + 0.5)) / np.log(records / 1.5)
    weights["weight"] = weights["rarity"] * np.sqrt(np.maximum(steady, named * kept))
    weights["weight"][kinds == Kind.TRIGRAM] *= _TRIGRAM_WEIGHT
    weights["texts"] = (counts + in_name).sum(axis=0)
    for field, agreement in (("unshared", steady), ("omitted", kept), ("added", named)):
        weights[field] = -np.log1p(-agreement)
    return weights
