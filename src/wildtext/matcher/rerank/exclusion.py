"""One run of words names one record."""

import numpy as np

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Floats, Ragged
from wildtext.matcher.rerank.rivals import Shortlists

_SUREST = 0.9999


@kernel
def exclude(shortlists: Shortlists, chance: Floats) -> Floats:
    """The chances, given that at most one of the records with the same mention is right.

    The trees judge each by itself. Relatives, such as a company and its branch, are two answers
    to one mention, so the likelier keeps its chance.
    """
    excluded = chance.copy()
    sureness = np.minimum(chance, _SUREST)
    odds = sureness / (1 - sureness)
    for string in range(len(shortlists.offsets) - 1):
        for one in range(shortlists.offsets[string], shortlists.offsets[string + 1]):
            own, rivals = shortlists.rows[one], 0.0
            for other in range(shortlists.offsets[string], shortlists.offsets[string + 1]):
                rival = shortlists.rows[other]
                if other == one or own.first < 0 or chance[other] < 0.2:
                    continue
                if rival.first == own.first and rival.last == own.last:
                    is_ahead = (chance[one], other) > (chance[other], one)
                    if not (is_ahead and _are_linked(shortlists.links, own.record, rival.record)):
                        rivals += odds[other]
            if rivals:
                excluded[one] = odds[one] / (1 + odds[one] + rivals)
    return excluded


@step
def _are_linked(links: Ragged, one: int, other: int) -> bool:
    found = False
    for link in range(links.offsets[one], links.offsets[one + 1]):
        found |= links.rows[link].record == other
    return found
