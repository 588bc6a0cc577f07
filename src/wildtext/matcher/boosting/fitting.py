"""Out-of-fold fitting and calibration, for the shipped trees and for those that labels add."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wildtext.matcher.boosting.trees import Features, Forest, fit_forest
from wildtext.matcher.compiled.arrays import Floats, Indices

Mask = NDArray[np.bool_]

_FEWEST_OF_A_KIND = 100  # right rows, and wrong ones, that trees can learn from
_PRIOR_STRENGTH = 10  # holds a calibration near its prior where there are few rows


@dataclass(frozen=True)
class TrainingRows:
    features: Features
    truth: Mask
    weight: Floats
    fold: Indices
    options: dict[str, Any]  # of `fit_forest`
    offset: Floats | None = None  # base scores, which the trees add to

    def fit(self, without_fold: int = -1) -> Forest:
        rows = (self.fold != without_fold) & (self.weight > 0)
        offset = None if self.offset is None else self.offset[rows]
        table = self.features.take(rows), self.truth[rows], self.weight[rows]
        return fit_forest(*table, offset=offset, **self.options)

    def out_of_fold(self) -> Floats:
        log_odds = np.zeros(len(self.truth), np.float32)
        for fold in np.unique(self.fold):
            held_out = self.fold == fold
            log_odds[held_out] = self.fit(fold).log_odds(self.features.take(held_out))
        return log_odds

    def thinned(self, is_easy: Mask, share: float) -> "TrainingRows":
        """Keep a sample of the easy negatives, weighted up. It teaches as much, and sooner."""
        sampled = np.random.default_rng(self.options["seed"]).random(len(self.truth)) < share
        factor = np.where(is_easy & ~self.truth, sampled / share, 1)
        return replace(self, weight=self.weight * factor)

    def calibrated(self, counted: Mask | bool = True) -> tuple[Forest, Floats]:
        """Trees calibrated on the `counted` rows, and each row's out-of-fold log-odds."""
        log_odds = self.out_of_fold()
        # Only answers that might be returned matter; the many others would decide the fit.
        weight = self.weight * counted * (log_odds > -2)
        slope, shift = _platt_scaling([log_odds], self.truth, weight, prior=[1, 0])
        return self.fit().scaled(slope, shift), slope * log_odds + shift

    def refine(self, base: Forest) -> tuple[Forest, Floats]:
        """`base` with trees that correct it, and each row's out-of-fold log-odds.

        The new trees count only as far as they help out of fold, so they cannot overfit.
        """
        scores = base.log_odds(self.features)
        if min(self.truth.sum(), (~self.truth).sum()) < _FEWEST_OF_A_KIND or not np.ptp(self.fold):
            return base, scores
        rows = replace(self, offset=scores)
        added = rows.out_of_fold()
        kept, share, shift = _platt_scaling([scores, added], self.truth, self.weight, [1, 0.5, 0])
        forest = base.scaled(kept, shift).plus(rows.fit().scaled(share))
        return forest, kept * scores + share * added + shift


def _platt_scaling(scores: list[Floats], truth: Mask, weight: Floats, prior: list[float]) -> Floats:
    """Logistic regression: a slope for each score, none negative, and then the shift."""
    from scipy.optimize import minimize

    table = np.column_stack([*scores, np.ones(len(truth))])

    def loss(line: Floats) -> float:
        scaled = table @ line
        penalty = _PRIOR_STRENGTH * ((line - prior) ** 2).sum()
        return weight @ (np.logaddexp(0, scaled) - truth * scaled) + penalty

    return minimize(loss, prior, bounds=[(0, 5)] * len(scores) + [(-5, 5)]).x.astype(np.float32)
