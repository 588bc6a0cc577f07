"""The noise matrix: how often each true class is given each label, estimated by EM."""

import numpy as np
import pandas as pd

from wildtext.common.label_issues.probabilities import Floats, Integers, posterior

_ITERATIONS = 10


class NoiseMatrix:
    """Only the (candidate, label) pairs that occur are held, never classes by classes."""

    def __init__(self, candidates: Integers, labels: Integers, weights: Floats) -> None:
        self._classes = int(candidates.max()) + 1
        keys = candidates.astype(np.int64) * self._classes + labels[:, None]
        pair, pairs = pd.factorize(keys.ravel())
        self._pair = pair.reshape(keys.shape)
        self._true, self._given = np.divmod(pairs, self._classes)
        self._right = self._true == self._given
        self._weights = weights[:, None]
        self._sizes = np.bincount(labels, weights, self._classes) + 1e-3

    def assume(self, rate: float) -> Floats:
        """P(label | candidate) for each example, if `rate` of them took a label at random."""
        return self._typical(rate, self._sizes).astype(np.float32)[self._pair]

    def estimate(
        self, probabilities: Floats, rate: float = 0.2, prior_examples: float = 20
    ) -> Floats:
        """P(label | candidate) that best explains the labels, given held-out predictions.

        A class is taken to be mislabelled like any other, as firmly as by `prior_examples`.
        """
        chances = self._typical(rate, self._sizes)
        for _ in range(_ITERATIONS):
            weighted = posterior(probabilities, chances.astype(np.float32)[self._pair])
            counts = np.bincount(self._pair.ravel(), (weighted * self._weights).ravel())
            wrong = np.bincount(self._given, counts * ~self._right, self._classes)
            rate = min((wrong.sum() + 1e-3) / counts.sum(), 0.99)
            prior = self._typical(rate, wrong + prior_examples / 20)
            sizes = np.bincount(self._true, counts)[self._true]
            chances = (counts + prior_examples * prior) / (sizes + prior_examples)
        return chances.astype(np.float32)[self._pair]

    def _typical(self, rate: float, draw: Floats) -> Floats:
        """The matrix of a `rate` of mistakes, which each label attracts as strongly as `draw`."""
        wrong = draw[self._given] / np.maximum(draw.sum() - draw[self._true], 1e-6)
        return np.where(self._right, 1 - rate, rate * wrong)
