"""Last-epoch noise: type I of Zhang et al. (2021), from one trained model's predictions."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from wildtext.products.arrays import Floats, Integers, largest

# Where the factor c stands: Zhang et al.'s text and their code differ.
Reading = Literal["scale_flip", "scale_keep"]


def log_doubt(probabilities: Floats, top: Integers, second: Integers) -> Floats:
    """log((1 − g²)/2) for the gap g between the two likeliest classes."""
    rows = np.arange(len(top))
    others = probabilities.astype(np.float64)
    others[rows, top] = 0
    # 1 − g is summed from the small probabilities: a confident model's top one rounds to 1.
    rest = np.maximum(others.sum(axis=1) + others[rows, second], np.finfo(np.float64).tiny)
    return np.log(rest) + np.log1p(-rest / 2)


@dataclass(frozen=True)
class LastEpochNoise:
    """A row takes its top class or its second.

    With `scale_flip`, it takes the second with probability min(1, c·(1 − g²)/2). With
    `scale_keep`, it takes the top with probability min(1, (1 + g²)/2c), so even sure rows flip.
    Its random draw is made once, and kept as the log c above which the row flips.
    """

    top: Integers
    second: Integers
    thresholds: Floats

    @classmethod
    def draw(cls, probabilities: Floats, seed: int, reading: Reading) -> Self:
        top, second = largest(probabilities, 2).T
        log_draws = -np.random.default_rng(seed).exponential(size=len(top))
        doubt = log_doubt(probabilities, top, second)
        if reading == "scale_flip":
            return cls(top, second, log_draws - doubt)
        return cls(top, second, np.log1p(-np.exp(doubt)) - log_draws)

    def corrupt(self, true: Integers, rate: float) -> Integers:
        """Find c by bisection, so that the share of wrong labels is `rate`."""
        wanted = round(rate * len(true))
        mistakes = np.flatnonzero(self.top != true)
        if wanted <= len(mistakes):
            # No c gives fewer wrong labels than the model's own, so take only some of those.
            kept = mistakes[largest(self.thresholds[mistakes], wanted)]
            return np.where(np.isin(np.arange(len(true)), kept), self.top, true)
        second = self.second
        if wanted > np.sum(second != true):
            # To reach this rate, rows whose second class is the true one must keep their top class.
            second = np.where(second == true, self.top, second)
        low, high = self.thresholds.min() - 1, self.thresholds.max() + 1
        for _ in range(60):
            log_c = (low + high) / 2
            wrong = np.sum(np.where(self.thresholds < log_c, second, self.top) != true)
            low, high = (log_c, high) if wrong < wanted else (low, log_c)
        return np.where(self.thresholds < high, second, self.top)
