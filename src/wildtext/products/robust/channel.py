"""The noise channel: how often each true class is given each label, estimated by EM."""

import numpy as np

from wildtext.products.arrays import Floats, Integers

# Rows' worth of belief that a class is mislabelled like the average one.
_PRIOR_ROWS = 20
_ITERATIONS = 10


class Channel:
    """Only the (candidate, label) pairs that occur are held, never classes by classes."""

    def __init__(self, candidates: Integers, labels: Integers, weights: Floats) -> None:
        self._classes = int(candidates.max()) + 1
        keys = candidates.astype(np.int64) * self._classes + labels[:, None]
        pairs, self._pair = np.unique(keys, return_inverse=True)
        self._true, self._given = np.divmod(pairs, self._classes)
        self._right = self._true == self._given
        self._weights = weights[:, None]
        self._shares = np.bincount(labels, weights, self._classes) / weights.sum()

    def assume(self, rate: float) -> Floats:
        """P(label | candidate) for each row, if `rate` of the rows took a label at random."""
        return self._blind(rate, self._shares)[self._pair]

    def estimate(self, probabilities: Floats, rate: float) -> Floats:
        """P(label | candidate) that best explains the labels, given held-out predictions."""
        chances = self._blind(rate, self._shares)
        for _ in range(_ITERATIONS):
            belonging = posterior(probabilities, chances[self._pair]) * self._weights
            counts = np.bincount(self._pair.ravel(), belonging.ravel())
            wrong = np.bincount(self._given, counts * ~self._right, self._classes) + 1e-3
            prior = self._blind(min(wrong.sum() / counts.sum(), 0.99), wrong / wrong.sum())
            sizes = np.bincount(self._true, counts)[self._true]
            chances = (counts + _PRIOR_ROWS * prior) / (sizes + _PRIOR_ROWS)
        return chances[self._pair]

    def _blind(self, rate: float, shares: Floats) -> Floats:
        return (1 - rate) * self._right + rate * shares[self._given]


def posterior(probabilities: Floats, likelihoods: Floats) -> Floats:
    """Bayes' rule: the chance of each candidate, given the title and also its label."""
    joint = probabilities * likelihoods + 1e-30
    return joint / joint.sum(axis=1, keepdims=True)
