"""From held-out predictions alone to the chance that each label is wrong."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, logit

from wildtext.common.label_issues.probabilities import ClassProbabilities, Floats, Integers

FLAG_ABOVE = 0.5

# Of the log Bayes factor. A sure rival says much more than a doubted label, which may just be a
# spelling that its class has not had yet.
_CONSTANT, _RIVAL, _LABEL = 1.7, 3.0, -0.7
# A small set is taken to be like most: 1 wrong label in 20.
_PRIOR_WRONG, _PRIOR_EXAMPLES = 1, 20
_LEAST_SHARE = 0.004
_CALIBRATION_SAMPLE = 10_000


class LabelIssues(NamedTuple):
    # The chance that each label is wrong.
    suspicion: Floats
    # The likeliest class other than the label.
    rivals: Integers


def find_label_issues(
    labels: Integers, predictions: ClassProbabilities, support: np.ndarray, offset: float = 0
) -> LabelIssues:
    """`predictions` hold each label, and come from models that saw no copy of the example.

    `support` is how many other examples of its class they saw. A mistake is taken to go to any
    class alike; `offset` is the log of how much likelier it is to go to one of the candidates.
    """
    given, rows = predictions.classes == labels[:, None], np.arange(len(labels))
    others = int(predictions.classes.max())
    logs = predictions.sharpened(_inverse_temperature(predictions, given, others)).logs()
    rival = np.where(given, -np.inf, logs).argmax(axis=1)
    for_rival, for_label = logs[rows, rival].astype(np.float64), logs[given]
    factors = _CONSTANT + _RIVAL * for_rival + _LABEL * for_label + offset - np.log(others)
    # A model doubts a class that it has hardly seen, which says nothing about the label.
    factors += np.log((support + 1e-9) / (support + 1))
    # Faint doubt about every label must not add up to a majority of wrong ones.
    most = min(float(np.mean(for_rival - for_label > 1)) + _PRIOR_WRONG / _PRIOR_EXAMPLES, 0.5)
    prior = logit(_wrong_share(factors, most))
    return LabelIssues(expit(factors + prior), predictions.classes[rows, rival])


def _inverse_temperature(predictions: ClassProbabilities, given: np.ndarray, others: int) -> float:
    """Temperature scaling on labels of which an unknown share is wrong."""
    sample = np.arange(0, len(given), 1 + len(given) // _CALIBRATION_SAMPLE)
    predictions, given = predictions.take(sample), given[sample]

    def loss(guess: Floats) -> float:
        probabilities, rate = predictions.sharpened(np.exp(guess[0])).probabilities, expit(guess[1])
        chances = (probabilities * np.where(given, 1 - rate, rate / others)).sum(axis=1)
        # A few examples that are all told apart would drive the power up without end.
        return float(guess[0] ** 2 / 2 - np.log(chances + 1e-12).sum(dtype=np.float64))

    # A flat enough model would explain any labels, and leave none looking wrong.
    bounds = [(-0.25, 1.5), (-6, 0)]
    found = minimize(loss, [0.2, -3], method="Nelder-Mead", bounds=bounds, tol=0.02)
    return float(np.exp(found.x[0]))


def _wrong_share(factors: Floats, most: float) -> float:
    """The prior that equals the mean of the posteriors that it gives: EM's fixed point."""

    def surplus(share: float) -> float:
        wrong = expit(factors + logit(share)).sum()
        return float((wrong + _PRIOR_WRONG) / (len(factors) + _PRIOR_EXAMPLES) - share)

    return max(most if surplus(most) > 0 else brentq(surplus, 1e-9, most), _LEAST_SHARE)
