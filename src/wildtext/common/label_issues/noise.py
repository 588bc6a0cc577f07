"""The noise matrix: how often each true class is given each label, estimated by EM."""

import numpy as np
import pandas as pd

from wildtext.common.label_issues.probabilities import Floats, Integers, posterior

_ITERATIONS = 10


class NoiseMatrix:
    """Only the (candidate, label) pairs that occur are held, never classes by classes.

    `parents` numbers each class's parent, if the classes form a tree. How much more often a
    mistake goes to a sister class than to a stranger is then estimated too.
    """

    def __init__(
        self,
        candidates: Integers,
        labels: Integers,
        weights: Floats,
        parents: Integers | None = None,
    ) -> None:
        self._classes = int(candidates.max()) + 1 if parents is None else len(parents)
        self._parents = np.arange(self._classes) if parents is None else parents
        keys = candidates.astype(np.int64) * self._classes + labels[:, None]
        pair, pairs = pd.factorize(keys.ravel())
        self._pair = pair.reshape(keys.shape)
        self._true, self._given = np.divmod(pairs, self._classes)
        self._right = self._true == self._given
        self._sisters = (self._parents[self._true] == self._parents[self._given]) & ~self._right
        self._weights = weights[:, None]
        self._sizes = np.bincount(labels, weights, self._classes) + 1e-3

    def assume(self, rate: float) -> Floats:
        """P(label | candidate) for each example, if `rate` of them took a label at random."""
        return self._typical(rate, self._sizes, 0).astype(np.float32)[self._pair]

    def estimate(
        self, probabilities: Floats, rate: float = 0.2, prior_examples: float = 20
    ) -> Floats:
        """P(label | candidate) that best explains the labels, given held-out predictions.

        A class is taken to be mislabelled like any other, as firmly as by `prior_examples`.
        """
        chances = self._typical(rate, self._sizes, 0.3)
        for _ in range(_ITERATIONS):
            counts = self._expected_counts(probabilities, chances)
            wrong = np.bincount(self._given, counts * ~self._right, self._classes)
            rate = min((wrong.sum() + 1e-3) / counts.sum(), 0.99)
            prior = self._typical(rate, wrong + prior_examples / 20, self._to_sisters(counts))
            sizes = np.bincount(self._true, counts)[self._true]
            chances = (counts + prior_examples * prior) / (sizes + prior_examples)
        return chances.astype(np.float32)[self._pair]

    def destinations(self, probabilities: Floats) -> Floats:
        """P(label | candidate, the label is wrong), knowing of a pair only if they are sisters.

        Counts for each pair would blame the labels for what the model itself confuses.
        """
        evenly, rate, to_sisters = np.ones(self._classes), 0.1, 0.3
        for _ in range(_ITERATIONS):
            counts = self._expected_counts(probabilities, self._typical(rate, evenly, to_sisters))
            rate = min((counts[~self._right].sum() + 1e-3) / counts.sum(), 0.99)
            to_sisters = self._to_sisters(counts)
        return self._typical(1, evenly, to_sisters).astype(np.float32)[self._pair]

    def _expected_counts(self, probabilities: Floats, chances: Floats) -> Floats:
        belonging = posterior(probabilities, chances.astype(np.float32)[self._pair])
        return np.bincount(self._pair.ravel(), (belonging * self._weights).ravel()).astype(float)

    def _to_sisters(self, counts: Floats) -> float:
        """The share of mistakes that go to a sister, among classes that have one."""
        has_sister = np.bincount(self._parents)[self._parents] > 1
        mistakes = counts[~self._right & has_sister[self._true]].sum()
        return float((counts[self._sisters].sum() + 3) / (mistakes + 10))

    def _typical(self, rate: float, draw: Floats, to_sisters: float) -> Floats:
        """The matrix of a `rate` of mistakes, which each label attracts as strongly as `draw`."""
        own, given = draw[self._true], draw[self._given]
        sisters = np.bincount(self._parents, draw)[self._parents[self._true]] - own
        stays = to_sisters * (sisters > 1e-6)
        wrong = stays * self._sisters * given / np.maximum(sisters, 1e-6)
        wrong += (1 - stays) * given / np.maximum(draw.sum() - own, 1e-6)
        return np.where(self._right, 1 - rate, rate * wrong)
