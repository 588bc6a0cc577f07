"""The share of a catalogue's labels that are wrong, with a 90% interval, and its spot check.

The suspicions are calibrated over many shops, and any one shop departs from them: its log odds are
shifted and scaled by unknown amounts, and it may have mistakes that the audit cannot see. The
interval is the shortest for the posterior predictive count of wrong labels. Without answers it is
as wide as shops differ, and a spot check narrows it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, softmax

from wildtext.products.arrays import Floats, Integers, largest

COVERAGE = 0.9
SPOT_CHECK_SIZE = 100

# Over shops: the shift's mean, which is low since most are cleaner than the mean shop; and the
# standard deviations of the shift and of the log of the scale.
_MEAN_SHIFT, _SHIFT, _SCALE = -1.5, 1.3, 0.25
# The scale leaves this suspicion unchanged. About half of all mistakes have a higher one.
_PIVOT = logit(0.1)
# The log-normal share of unseen mistakes: its median in 1,000 products, and its deviation. They
# come in groups, so it is larger in a small shop.
_UNSEEN, _UNSEEN_DEVIATION = 0.005, 2.0
_DRAWS = 4000


class Share(NamedTuple):
    estimate: float
    low: float
    high: float


def wrong_share(suspicion: Floats, answers: Mapping[int, bool] | None = None) -> Share:
    """Among the products that were judged, which are those with a suspicion above 0.

    `answers` says, for some positions of `spot_check`, whether the label was wrong.
    """
    judged = suspicion > 0
    if not judged.any():
        return Share(0.0, 0.0, 1.0)
    answers = {place: wrong for place, wrong in (answers or {}).items() if judged[place]}
    asked, wrong = list(answers), np.array(list(answers.values()), dtype=bool)
    random = np.random.default_rng(0)
    shifts = random.normal(_PIVOT + _MEAN_SHIFT, _SHIFT, (_DRAWS, 1))
    scales = random.lognormal(0, _SCALE, (_DRAWS, 1))
    median = _UNSEEN * np.sqrt(1000 / max(judged.sum(), 200))
    unseen = expit(random.normal(logit(median), _UNSEEN_DEVIATION, (_DRAWS, 1)))
    centred = log_odds(suspicion) - _PIVOT

    def chances(odds: Floats) -> Floats:
        return unseen + (1 - unseen) * expit(shifts + scales * odds)

    likelihood = np.log(abs(~wrong - chances(centred[asked])) + 1e-12).sum(axis=1)
    drawn = random.choice(_DRAWS, _DRAWS, p=softmax(likelihood))
    judged[asked] = False
    # Binned, so that the time does not grow with the catalogue.
    bins, sizes = np.unique(np.round(4 * centred[judged]) / 4, return_counts=True)
    unasked = random.binomial(sizes, chances(bins)[drawn]).sum(axis=1)
    shares = np.sort(wrong.sum() + unasked) / (len(asked) + sizes.sum())
    inside = int(COVERAGE * _DRAWS)
    start = np.argmin(shares[inside:] - shares[:-inside])
    low, high = shares[[start, start + inside]].tolist()
    return Share(float(np.clip(shares.mean(), low, high)), low, high)


def spot_check(suspicion: Floats, seed: int = 0) -> Integers:
    """The positions of a random sample of the judged products, in random order.

    A product is drawn in proportion to its label's standard deviation (Neyman allocation), so
    suspects are drawn more often.
    """
    random, judged = np.random.default_rng(seed), np.flatnonzero(suspicion > 0)
    weights = np.sqrt(np.minimum(suspicion[judged], 0.5))
    drawn = largest(weights / random.exponential(size=len(judged)), SPOT_CHECK_SIZE)
    return random.permutation(judged[drawn])


def log_odds(suspicion: Floats) -> Floats:
    return logit(np.clip(suspicion, 1e-6, 1 - 1e-6))
