"""Every model's scores side by side: metrics.csv, the comparison table, and a terminal summary."""

import pandas as pd
from pydantic import BaseModel

from wildtext.evaluation.methods import ABLATIONS, method
from wildtext.evaluation.scoring import CLOSED_SUBSETS, Measure, Scores

# The comparison table's columns, as (task, metric, subset).
COLUMNS = (
    *(("csc", metric, subset) for metric in ("accuracy", "macro_f1") for subset in CLOSED_SUBSETS),
    ("osc", "auc", "overall"),
    ("osv", "accuracy", "overall"),
)
SYNTHETIC = (
    "Synthetic: the corpus is generated, so these figures show only that the pipeline works."
)


class Results(BaseModel):
    """The models scored on one partition, in the reports' order, and those that were not."""

    scores: dict[str, Scores]
    unscored: list[str]

    @property
    def sources(self) -> list[str]:
        return sorted({source for scores in self.scores.values() for source in scores.sources})

    def find(self, model: str, task: str, metric: str, subset: str) -> Measure | None:
        for measure in self.scores[model].measures:
            if (measure.task, measure.metric, measure.subset) == (task, metric, subset):
                return measure
        return None


def metrics_table(results: Results, funnel: pd.DataFrame) -> pd.DataFrame:
    """The rows of metrics.csv. The ablations are only in the comparison table."""
    rows: list[tuple] = [
        ("corpus", stage["stage"], "overall", metric, int(stage[metric]))
        for stage in funnel.to_dict("records")
        for metric in ("strings", "classes")
    ]
    rows += [
        (measure.task, model, measure.subset, measure.metric, round(measure.value, 6))
        for model, scores in results.scores.items()
        if method(model).group != ABLATIONS
        for measure in scores.measures
    ]
    return pd.DataFrame(rows, columns=["task", "model", "subset", "metric", "value"], dtype=object)


def comparison_table(results: Results) -> pd.DataFrame:
    """A row for each model; each figure is followed by its interval, as `_low` and `_high`."""
    rows = []
    for model, scores in results.scores.items():
        row: dict[str, object] = {"model": model, "description": scores.description}
        for column in COLUMNS:
            measure, name = results.find(model, *column), "_".join(column)
            for suffix, field in (("", "value"), ("_low", "low"), ("_high", "high")):
                row[name + suffix] = measure and round(getattr(measure, field), 4)
        row["training_seconds"] = round(scores.training_seconds, 1)
        row["strings_per_second"] = round(scores.strings_per_second, 1)
        rows.append(row)
    return pd.DataFrame(rows)


def summary(results: Results) -> str:
    """The main figures, for a terminal."""
    headings = ("accuracy", "many", "medium", "few", "macro F1", "OSC AUC", "OSV")
    columns = (*COLUMNS[:5], *COLUMNS[-2:])
    width = max(map(len, results.scores))
    lines = [" " * width + "".join(f"{heading:>10}" for heading in headings)]
    for model in results.scores:
        measures = (results.find(model, *column) for column in columns)
        cells = (f"{measure.value:.3f}" if measure else "-" for measure in measures)
        lines.append(f"{model:{width}}" + "".join(f"{cell:>10}" for cell in cells))
    if not results.sources:
        lines.append(SYNTHETIC)
    return "\n".join(lines) + "\n"
