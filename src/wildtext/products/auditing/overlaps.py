"""Categories that hold another's kind of product, or all kinds, as held-out predictions show."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from wildtext.common.label_issues import ClassProbabilities
from wildtext.common.label_issues.probabilities import count_pairs, look_up
from wildtext.products.arrays import Integers, Mask
from wildtext.products.catalogue.taxonomy import Taxonomy

_FEWEST_PRODUCTS = 4
# Each holds this share of products that look like the other's.
_OVERLAP = 0.1
# The same, if this share of one looks as much like the other and hardly any is clearly its own.
_MOSTLY, _HARDLY = 0.75, 0.15
_CLEAR_ODDS = 4
_CLEARLY_ELSEWHERE = 0.6
# A smaller category that looks like others is more likely a few mistakes than a shelf of its own.
_SMALLEST = 8


@dataclass(frozen=True)
class Overlap:
    first: int
    second: int
    # Whether the first has nothing that tells it from the second.
    same: bool


def find_overlaps(
    labels: Integers, predictions: ClassProbabilities, variants: Integers, taxonomy: Taxonomy
) -> list[Overlap]:
    """Wrong labels also mix two classes, but they leave each with products clearly its own."""
    classes, weights = len(taxonomy.is_kind), 1 / np.bincount(variants)[variants]
    sizes = np.bincount(labels, weights, classes)
    theirs, own = predictions.probabilities, predictions.of(labels)[:, None]
    rivals = predictions.classes != labels[:, None]

    def count(holds: Mask) -> sparse.csr_matrix:
        rows, places = np.nonzero(holds & rivals)
        return count_pairs(labels[rows], predictions.classes[rows, places], weights[rows], classes)

    taken_for = count(predictions.classes == predictions.best()[:, None])
    like = count((_CLEAR_ODDS * theirs > own) & (theirs > 0.15))
    clearly_own = np.bincount(labels, weights * (own[:, 0] > 0.7), classes)
    first, second = like.nonzero()
    if not len(first):
        return []
    alike = look_up(like, first, second)
    same = (alike >= np.maximum(_MOSTLY * sizes[first], _SMALLEST)) & (
        clearly_own[first] <= _HARDLY * sizes[first]
    )
    both_ways = np.logical_and.reduce(
        [
            look_up(taken_for, one, other) >= np.maximum(_OVERLAP * sizes[one], _FEWEST_PRODUCTS)
            for one, other in ((first, second), (second, first))
        ]
    )
    found = (same | both_ways) & taxonomy.is_kind[first] & taxonomy.is_kind[second]
    found &= look_up(taxonomy.covers + taxonomy.covers.T, first, second) == 0
    pairs: dict[frozenset[int], Overlap] = {}
    for at in sorted(np.flatnonzero(found), key=lambda at: (not same[at], -alike[at])):
        overlap = Overlap(int(first[at]), int(second[at]), bool(same[at]))
        pairs.setdefault(frozenset((overlap.first, overlap.second)), overlap)
    return list(pairs.values())


def find_mixed(
    labels: Integers, predictions: ClassProbabilities, variants: Integers, taxonomy: Taxonomy
) -> Mask:
    """The classes whose products mostly belong clearly elsewhere, and not in any one place."""
    classes = len(taxonomy.is_kind)
    weights, best = 1 / np.bincount(variants)[variants], predictions.best()
    sizes = np.bincount(labels, weights, classes)
    agreeing = np.bincount(labels, weights * (best == labels), classes)
    clear = (best != labels) & (predictions.of(best) > 0.5)
    elsewhere = count_pairs(labels, best, weights * clear, classes)
    total, commonest = elsewhere @ np.ones(classes), elsewhere.max(axis=1).toarray().ravel()
    spread = (total >= _CLEARLY_ELSEWHERE * sizes) & (commonest <= total / 2)
    return spread & (sizes >= _SMALLEST) & (agreeing <= _HARDLY * sizes)
