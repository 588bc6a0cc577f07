"""Cross-validated scores of the chooser, against the labels as given."""

from collections.abc import Sequence

import pandas as pd

from wildtext.matcher.compiled.arrays import Floats, groups_of
from wildtext.matcher.retrain.training_set import Unit

_THRESHOLDS = (0.4, 0.5, 0.6, 0.9, 0.93, 0.95, 0.97)


def validation_table(units: Sequence[Unit], confidences: Sequence[Floats]) -> pd.DataFrame:
    """A row for each setting, source of strings and threshold."""
    rows = []
    for unit, confidence in zip(units, confidences, strict=True):
        candidate_source = unit.strings["source"].to_numpy()[
            groups_of(unit.given.features.shortlists.offsets)
        ]
        for source, wanted in unit.strings.groupby("source")["known_ids"].sum().items():
            for threshold in _THRESHOLDS:
                right = unit.given.truth[(candidate_source == source) & (confidence >= threshold)]
                rows.append(
                    {
                        "setting": unit.setting,
                        "source": source,
                        "threshold": threshold,
                        "precision": right.sum() / max(len(right), 1),
                        "recall": right.sum() / max(wanted, 1),
                        "f1": 2 * right.sum() / max(len(right) + wanted, 1),
                    }
                )
    return pd.DataFrame(rows)
