"""From held-out predictions to a suspicion and a rival class for each row."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from wildtext.products.arrays import Floats, Integers
from wildtext.products.robust.lessons import Lessons
from wildtext.products.robust.shortlist import Beliefs

# The posterior's part in a suspicion. Alone, it forgives any mistake that few others share.
_POSTERIOR_SHARE = 0.3


@dataclass(frozen=True)
class Verdicts:
    # From 0 to 1. The mean is the estimated share of wrong labels.
    suspicion: Floats
    # The likeliest class other than the row's label.
    rivals: Integers


def judge(lessons: Lessons, candidates: Integers, predictions: Floats, beliefs: Floats) -> Verdicts:
    """`predictions` know only the titles; `beliefs` also know the labels and the noise."""
    own = candidates == lessons.labels[:, None]
    wrong = (beliefs * ~own).sum(axis=1)
    # No model can know a class from one or two titles, so its doubt about them means little.
    titles = np.bincount(lessons.labels, lessons.is_title)[lessons.labels]
    doubt = (predictions * ~own).sum(axis=1) * (1 - 0.5 / np.maximum(titles, 1) ** 2)
    odds = _POSTERIOR_SHARE * _log_odds(wrong) + (1 - _POSTERIOR_SHARE) * _log_odds(doubt)
    # Copies never vouch for a label, but they do speak against one that most of them lack.
    odds -= np.log(lessons.agreement)
    rivals = Beliefs(candidates, np.where(own, -1, beliefs)).best()
    rows = lessons.of_row
    return Verdicts(calibrate(odds[rows], float(wrong[rows].mean())), rivals[rows])


def calibrate(log_odds: Floats, share: float) -> Floats:
    """Probabilities in the same order, shifted so that their mean is `share`."""
    share = min(max(share, 1e-9), 1 - 1e-9)
    shift = brentq(lambda shift: expit(log_odds + shift).mean() - share, -100, 100)
    return expit(log_odds + shift)


def _log_odds(probabilities: Floats) -> Floats:
    return logit(np.clip(probabilities.astype(np.float64), 1e-12, 1 - 1e-12))
