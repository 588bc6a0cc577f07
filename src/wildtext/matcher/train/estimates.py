"""What held-out answers say of new strings, and the threshold that follows from them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from wildtext.evaluation.diagnostics import is_accepted

FEWEST_SCORED, _FEWEST_CLASSES = 30, 10  # fewer strings or classes give no figure
BATCH = 300  # an interval is for this many new strings, of which a figure may concern few
_Z = 2.576  # 99%

DEFAULT_THRESHOLD = 0.5
_THRESHOLDS = np.arange(30, 96) / 100
_UNKNOWN_ACCEPTED, _F1_GIVEN_UP = 0.09, 0.015
_FEWEST_FOR_A_THRESHOLD = 200  # strings


class Estimate(NamedTuple):
    share: float
    low: float
    high: float
    strings: int

    def __str__(self) -> str:
        return f"{self.share:.0%} ({self.low:.0%} to {self.high:.0%})"


def estimates(predictions: pd.DataFrame, threshold: float) -> dict[str, Estimate]:
    """One that too few strings or classes stand behind is absent."""
    accepted, known = is_accepted(predictions, threshold), predictions["is_known"]
    right, labelled = predictions["prediction"] == predictions["label"], predictions["is_labelled"]
    outcomes = {
        "accuracy": right[known],
        "accuracy_labelled": right[known & labelled],
        "accuracy_unlabelled": right[known & ~labelled],
        "recall": (right & accepted)[known],
        "precision": right[known & accepted],
        "unknown_accepted": accepted[~known],
    }
    # Strings that name no class are independent of one another.
    classes = predictions["label"].where(predictions["label"] != "", predictions["text"])
    return {
        name: _estimate(own, classes[own.index], BATCH * len(own) / len(predictions))
        for name, own in outcomes.items()
        if len(own) >= FEWEST_SCORED and classes[own.index].nunique() >= _FEWEST_CLASSES
    }


def _estimate(outcomes: pd.Series, classes: pd.Series, batch: float) -> Estimate:
    """Wilson's interval, widened because a class's strings fail together and a new batch varies."""
    share = float(outcomes.mean())
    errors = outcomes - share
    design_effect = (errors.groupby(classes).sum() ** 2).sum() / ((errors**2).sum() + 1e-9)
    spread = _Z**2 * (max(design_effect, 1) / len(outcomes) + 1 / batch)
    centre = (share + spread / 2) / (1 + spread)
    margin = np.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return Estimate(
        share, max(float(centre - margin), 0), min(float(centre + margin), 1), len(outcomes)
    )


def choose_threshold(predictions: pd.DataFrame) -> float:
    """The lowest from 0.5 that accepts few strings of unseen classes, unless that costs much F1."""
    known, right = predictions["is_known"], predictions["prediction"] == predictions["label"]
    if (
        len(predictions) < _FEWEST_FOR_A_THRESHOLD
        or min(known.sum(), (~known).sum()) < FEWEST_SCORED
    ):
        return DEFAULT_THRESHOLD
    accepted = np.array([is_accepted(predictions, threshold) for threshold in _THRESHOLDS])
    f1 = 2 * accepted[:, known & right].sum(axis=1) / (accepted.sum(axis=1) + known.sum())
    is_strict = (accepted[:, ~known].mean(axis=1) <= _UNKNOWN_ACCEPTED) & (
        _THRESHOLDS >= DEFAULT_THRESHOLD
    )
    affordable = _THRESHOLDS[f1 >= f1.max() - _F1_GIVEN_UP].max()
    return float(_THRESHOLDS[is_strict].min(initial=affordable))
