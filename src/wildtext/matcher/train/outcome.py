"""What a training found: its scores on held-out strings, beside those of the last training."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from wildtext.common.pages import render
from wildtext.evaluation.diagnostics import Diagnostics, is_accepted
from wildtext.matcher.matcher import Matcher

FEWEST_SCORED = 20  # strings; a share of fewer says little, and is left out
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_SHOWN = 50


@dataclass(frozen=True, repr=False)
class Training:
    """A trained matcher, and how it did on strings that were held out from it."""

    matcher: Matcher
    rows: int
    left_out: dict[str, int]  # rows, by the reason
    conflicts: pd.DataFrame  # text, label, rows, outcome
    predictions: pd.DataFrame  # fold, text, label, prediction, confidence, is_known
    previous: pd.DataFrame | None  # the predictions of the model that this one replaced

    @cached_property
    def scores(self) -> dict[str, float]:
        """Shares, at the matcher's threshold. One that could not be measured is absent."""
        return _scores(self.predictions, self.matcher.threshold)

    @cached_property
    def comparison(self) -> pd.DataFrame | None:
        """The last model's answer and this one's, for the strings that both were tested on."""
        if self.previous is None:
            return None
        new, old = (
            rows[rows["is_known"]].drop_duplicates("text")
            for rows in (self.predictions, self.previous)
        )
        old = old[["text", "prediction", "confidence"]]
        both = new.merge(old, on="text", suffixes=("", "_before"))
        both["right"] = both["prediction"] == both["label"]
        # A class may be spelt otherwise now, in case or spacing.
        both["right_before"] = _folded(both["prediction_before"]) == _folded(both["label"])
        return both.drop(columns=["fold", "is_known"]) if len(both) else None

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        counts, scores = self.matcher.summary, self.scores
        known = int(self.predictions["is_known"].sum())
        lines = [
            f"{self.rows:,} rows gave {counts['examples']:,} distinct strings "
            f"and {counts['records']:,} classes.",
            *(f"Left out: {count:,} row(s) {reason}." for reason, count in self.left_out.items()),
        ]
        if len(self.conflicts):
            tied = self.conflicts[self.conflicts["outcome"] == "no_majority"]["text"].nunique()
            lines.append(
                f"{self.conflicts['text'].nunique():,} string(s) have conflicting labels; "
                f"{tied:,} of them have no majority, and were left out."
            )
        if "accuracy" in scores:
            lines.append(
                f"The first answer is right for {scores['accuracy']:.1%} of {known:,} held-out "
                f"strings. At the threshold of {self.matcher.threshold:g}, "
                f"{scores['recall']:.1%} come back with their label."
            )
        else:
            lines.append(f"Only {known} string(s) could be held out: too few for a score.")
        if "unknown_accepted" in scores:
            lines.append(
                f"{scores['unknown_accepted']:.1%} of {len(self.predictions) - known:,} strings "
                "of unseen classes are accepted."
            )
        if (both := self.comparison) is not None:
            lines.append(
                f"On the {len(both):,} strings that the last model was also tested on, the first "
                f"answer went from {both['right_before'].mean():.1%} right "
                f"to {both['right'].mean():.1%}."
            )
        return lines

    def html(self) -> str:
        threshold, rows = self.matcher.threshold, self.predictions
        known, unknown = rows[rows["is_known"]], rows[~rows["is_known"]]
        registry = self.matcher.registry
        return render(
            "wildtext.matcher.train",
            "training.html",
            lines=self.lines(),
            threshold=threshold,
            diagnostics=Diagnostics.of(known, unknown, {*_THRESHOLDS, threshold})
            if "accuracy" in self.scores
            else None,
            names=dict(zip(registry["id"].to_pylist(), registry["name"].to_pylist(), strict=True)),
            conflicts=self.conflicts,
            comparison=self.comparison,
            shown=_SHOWN,
        )


def _scores(predictions: pd.DataFrame, threshold: float) -> dict[str, float]:
    accepted, known = is_accepted(predictions, threshold), predictions["is_known"]
    right = predictions["prediction"] == predictions["label"]
    outcomes = {
        "accuracy": right[known],
        "recall": (right & accepted)[known],
        "precision": right[known & accepted],
        "unknown_accepted": accepted[~known],
    }
    return {name: float(own.mean()) for name, own in outcomes.items() if len(own) >= FEWEST_SCORED}


def _folded(labels: pd.Series) -> pd.Series:
    return labels.str.casefold().str.split().str.join(" ")
