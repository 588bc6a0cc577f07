"""The share of a catalogue's labels that are wrong, with a 90% interval, and its spot check.

The suspicions are calibrated over many shops, and any one shop departs from them: its log odds are
shifted and scaled by unknown amounts. The interval is that of the posterior predictive count of
wrong labels. Without answers it is as wide as shops differ, and a spot check narrows it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit, softmax

from wildtext.products.arrays import Floats, Integers, largest

COVERAGE = 0.9
SPOT_CHECK_SIZE = 100

# Standard deviations over shops: of the shift in log odds, and of the log of their scale.
_SHIFT, _SCALE = 1.0, 0.25
# The scale leaves this suspicion unchanged. About half of all mistakes have a higher one.
_PIVOT = logit(0.1)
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
    shifts = random.normal(_PIVOT, _SHIFT, (_DRAWS, 1))
    scales = random.lognormal(0, _SCALE, (_DRAWS, 1))
    centred = log_odds(suspicion) - _PIVOT

    likelihood = log_expit((shifts + scales * centred[asked]) * np.where(wrong, 1, -1)).sum(axis=1)
    drawn = random.choice(_DRAWS, _DRAWS, p=softmax(likelihood))
    judged[asked] = False
    # Binned, so that the time does not grow with the catalogue.
    bins, sizes = np.unique(np.round(4 * centred[judged]) / 4, return_counts=True)
    unseen = random.binomial(sizes, expit(shifts[drawn] + scales[drawn] * bins)).sum(axis=1)
    shares = (wrong.sum() + unseen) / (len(asked) + sizes.sum())
    low, high = np.quantile(shares, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2]).tolist()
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
