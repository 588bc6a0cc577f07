"""What a training found: its scores on held-out strings, beside those of the last training."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from wildtext.common.pages import render
from wildtext.evaluation.diagnostics import Diagnostics
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.train.estimates import BATCH, FEWEST_SCORED, Estimate, estimates

_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_SHOWN = 50
_SAID = {
    "accuracy": "First answer right",
    "accuracy_labelled": "For classes with labelled strings",
    "accuracy_unlabelled": "For classes with only a name",
    "recall": "Matched to their label at the threshold of {:g}",
    "precision": "Matches that are right, where the model has the class",
    "unknown_accepted": "Matched all the same, where it lacks the class",
}


@dataclass(frozen=True, repr=False)
class Training:
    """A trained matcher, and how it did on strings that were held out from it."""

    matcher: Matcher
    rows: int
    left_out: dict[str, int]  # rows, by the reason
    conflicts: pd.DataFrame  # text, label, rows, outcome
    predictions: pd.DataFrame  # fold, text, label, prediction, confidence, is_known, is_labelled
    previous: pd.DataFrame | None  # the predictions of the model that this one replaced

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """Each of `scores` with its interval, and the number of strings behind it."""
        return estimates(self.predictions, self.matcher.threshold)

    @property
    def scores(self) -> dict[str, float]:
        """Shares, at the matcher's threshold. One that could not be measured is absent."""
        return {name: estimate.share for name, estimate in self.estimates.items()}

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
        return both.drop(columns=["fold", "is_known", "is_labelled"]) if len(both) else None

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        counts = self.matcher.summary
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
        lines += self._estimated_lines()
        if (both := self.comparison) is not None and len(both) >= FEWEST_SCORED:
            lines.append(
                f"On the {len(both):,} strings that the last model was also tested on, the first "
                f"answer went from {both['right_before'].mean():.1%} right "
                f"to {both['right'].mean():.1%}."
            )
        return lines

    def _estimated_lines(self) -> list[str]:
        found, known = self.estimates, int(self.predictions["is_known"].sum())
        if "accuracy" not in found:
            return [
                f"Only {known:,} string(s) unlike their class's name could be held out: "
                "too few for a score, or of too few classes."
            ]
        said = {name: str(found.get(name, "too few strings to say")) for name in _SAID}
        return [
            f"Held out: {known:,} strings. Each range is for {BATCH} new strings like yours.",
            *(
                f"{words.format(self.matcher.threshold)}: {said[name]}."
                for name, words in _SAID.items()
            ),
        ]

    def html(self) -> str:
        threshold, rows = self.matcher.threshold, self.predictions
        known, unknown = rows[rows["is_known"]], rows[~rows["is_known"]]
        unknown = unknown if "unknown_accepted" in self.scores else unknown[:0]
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


def _folded(labels: pd.Series) -> pd.Series:
    return labels.str.casefold().str.split().str.join(" ")
