"""Cross-validated scores of the reranker."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from wildtext.matcher.compiled.arrays import Floats
from wildtext.matcher.retrain.strings import DAMAGED, MADE_UP
from wildtext.matcher.retrain.training_set import Run

_THRESHOLDS = (0.5, 0.9)


def validation_table(runs: Sequence[Run], confidences: Sequence[Floats]) -> pd.DataFrame:
    """A row for each setting, source of strings and threshold."""
    counts = pd.DataFrame(
        (row for pair in zip(runs, confidences, strict=True) for row in _counts(*pair)),
        columns=["setting", "source", "threshold", "right", "returned", "named"],
    )
    real = counts[~counts["source"].isin((DAMAGED, MADE_UP))].assign(source="all labelled")
    sums = pd.concat([real, counts]).groupby(["setting", "source", "threshold"]).sum()
    scores = {
        "precision": sums["right"] / sums["returned"],
        "recall": sums["right"] / sums["named"],
        "f1": 2 * sums["right"] / (sums["returned"] + sums["named"]),
    }
    return pd.DataFrame(scores).reset_index()


def _counts(run: Run, confidence: Floats) -> Iterator[tuple[str, str, float, int, int, int]]:
    candidates, sources = run.candidates, run.sources
    for source, named in run.strings.groupby("source")["named"].sum().items():
        counted = (sources == source) & (candidates.weight > 0)
        for threshold in _THRESHOLDS:
            right = candidates.truth[counted & (confidence >= threshold)]
            yield run.setting, str(source), threshold, int(np.sum(right)), len(right), named
