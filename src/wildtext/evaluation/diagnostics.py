"""A model's worst classes, its commonest confusions, and its precision at each threshold."""

from collections.abc import Iterable
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

_SHOWN = 15
_ANSWERED_SHARES = (1, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.25)


class WeakClass(BaseModel):
    label: str
    strings: int
    wrong: int
    wrongly_chosen: int  # for strings of other classes


class Confusion(BaseModel):
    label: str
    prediction: str
    strings: int
    example: str


class OperatingPoint(BaseModel):
    """Shares of the strings; None where there are no strings to measure one on."""

    threshold: float
    answered: float
    precision: float | None
    unknown_accepted: float | None


class Diagnostics(BaseModel):
    strings: int
    unknown_strings: int
    worst_classes: list[WeakClass]
    confusions: list[Confusion]
    operating_points: list[OperatingPoint]

    @property
    def digits(self) -> int:
        """The significant digits that tell the thresholds from each other, and from 1."""
        values = {1.0, *(point.threshold for point in self.operating_points)}
        return next(n for n in range(4, 18) if len({f"{v:.{n}g}" for v in values}) == len(values))

    @classmethod
    def of(
        cls, known: pd.DataFrame, unknown: pd.DataFrame, thresholds: Iterable[float] | None = None
    ) -> Self:
        """From the predictions for strings of classes that the model has, and of those it lacks.

        Models score on scales of their own, so the thresholds default to quantiles.
        """
        if thresholds is None:
            quantiles = 1 - np.array(_ANSWERED_SHARES)
            thresholds = np.quantile(known["confidence"], quantiles, method="lower").tolist()
        return cls(
            strings=len(known),
            unknown_strings=len(unknown),
            worst_classes=worst_classes(known),
            confusions=confusions(known),
            operating_points=[operating_point(known, unknown, t) for t in sorted(set(thresholds))],
        )


def worst_classes(known: pd.DataFrame) -> list[WeakClass]:
    """The classes with the most wrong answers, and among equals those with the fewest right."""
    wrong = known[known["prediction"] != known["label"]]
    strings, chosen = known["label"].value_counts(), wrong["prediction"].value_counts()
    classes = [
        WeakClass(
            label=label, strings=strings[label], wrong=count, wrongly_chosen=chosen.get(label, 0)
        )
        for label, count in wrong["label"].value_counts().items()
    ]
    return sorted(classes, key=lambda each: (-each.wrong, each.strings, each.label))[:_SHOWN]


def confusions(known: pd.DataFrame) -> list[Confusion]:
    """The commonest pairs of a label and a wrong answer, each with its surest string."""
    wrong = known[(known["prediction"] != known["label"]) & (known["prediction"] != "")]
    pairs = (
        wrong.sort_values(["confidence", "text"], ascending=False)
        .groupby(["label", "prediction"], as_index=False)
        .agg(strings=("text", "size"), example=("text", "first"), surest=("confidence", "first"))
        .sort_values(["strings", "surest"], ascending=False)
    )
    return [Confusion.model_validate(pair) for pair in pairs.head(_SHOWN).to_dict("records")]


def operating_point(known: pd.DataFrame, unknown: pd.DataFrame, threshold: float) -> OperatingPoint:
    answered = known[is_accepted(known, threshold)]
    right = answered["prediction"] == answered["label"]
    return OperatingPoint(
        threshold=threshold,
        answered=len(answered) / len(known),
        precision=right.mean() if len(answered) else None,
        unknown_accepted=is_accepted(unknown, threshold).mean() if len(unknown) else None,
    )


def is_accepted(predictions: pd.DataFrame, threshold: float) -> pd.Series:
    return (predictions["confidence"] >= threshold) & (predictions["prediction"] != "")
