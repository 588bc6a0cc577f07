"""Paired bootstrap intervals for the difference between two models' scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wildtext.common.metrics import bootstrap_interval
from wildtext.evaluation.scoring import Measured, measured

_ROW = ["text", "other", "copy"]


@dataclass(frozen=True)
class Difference:
    """The 95% interval of the second score minus the first, and how many rows both were given."""

    low: float
    high: float
    shared: int
    rows: int


def paired_differences(
    first: pd.DataFrame, second: pd.DataFrame, resamples: int = 1000, seed: int = 0
) -> dict[tuple[str, str, str], Difference]:
    """By task, subset and metric. A row that both were tested on is resampled for both at once."""
    before, after = ({each.name: each for each in measured(rows)} for rows in (first, second))
    return {
        name: _difference(before[name], after[name], resamples, seed)
        for name in before
        if name in after
    }


def _difference(first: Measured, second: Measured, resamples: int, seed: int) -> Difference:
    places = _places(first).merge(_places(second), on=_ROW, how="outer")[["index_x", "index_y"]]
    in_first, in_second = places.fillna(-1).to_numpy(dtype=int).T

    def score(scored: Measured, rows: NDArray) -> float:
        rows = rows[rows >= 0]
        return scored.metric(scored.truth[rows], scored.answers[rows])

    # Shifted into the range of a score, which is what the interval is clipped to.
    def shifted(left: NDArray, right: NDArray) -> float:
        return (1 + score(second, right) - score(first, left)) / 2

    low, high = bootstrap_interval(shifted, in_first, in_second, resamples=resamples, seed=seed)
    shared = int(np.sum((in_first >= 0) & (in_second >= 0)))
    # The continuity correction. Without it, one changed row can look significant.
    one_row = 1 / min(len(first.rows), len(second.rows))
    return Difference(2 * low - 1 - one_row, 2 * high - 1 + one_row, shared, len(places))


def _places(scored: Measured) -> pd.DataFrame:
    rows = scored.rows[["text", "other"]].astype("str").fillna("").reset_index(drop=True)
    return rows.assign(copy=rows.groupby(["text", "other"]).cumcount()).reset_index()
