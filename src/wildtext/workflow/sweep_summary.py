"""A sweep's points side by side: a table of scores, and a plot of head against tail."""

from typing import TYPE_CHECKING

import pandas as pd

from wildtext.workflow.sweep import PointResult
from wildtext.workflow.tracking.comparing import format_score

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TEST_TASKS = ("csc.", "osc.", "osv.", "new.", "public.")


def results_table(results: list[PointResult], with_test: bool = False) -> str:
    """A row for each score that differs. Points that differ only in a seed share a column."""
    lines = [f"{each.run_id[:8] or 'failed':8}  {each.label}" for each in results]
    finished = [each for each in results if each.run_id]
    scores = _differing(finished)
    hidden = [key for key in scores if key.startswith(_TEST_TASKS) and not with_test]
    scores = scores.drop(columns=hidden).sort_index(axis="columns")
    settings = [_setting(each) for each in finished]
    if len(set(settings)) < len(settings):
        cells = scores.groupby(settings, sort=False).agg(_mean_and_spread)
        lines += ["", "The mean over the seeds ± the standard deviation:"]
    else:
        cells = scores.map(format_score, na_action="ignore")
    lines += ["", "No score differs." if cells.empty else cells.T.to_string(na_rep="-")]
    if hidden:
        lines += ["", f"{len(hidden)} test scores differ; add --test once you have chosen."]
    return "\n".join(lines)


def head_against_tail(results: list[PointResult]) -> "Figure | None":
    """Many-shot against few-shot validation accuracy, if the sweep is of one number."""
    from matplotlib.figure import Figure

    finished = [each for each in results if each.run_id]
    points = pd.DataFrame([_without_seeds(each) for each in finished])
    if points.shape[1] != 1 or points.select_dtypes("number").dropna().shape != points.shape:
        return None
    (parameter,) = points
    scores = pd.DataFrame([each.scores for each in finished]).groupby(points[parameter]).mean()
    figure = Figure(figsize=(6.4, 4.8), layout="constrained")
    axes = figure.subplots()
    for head in scores.filter(regex=r"^valid\..*\.many\.accuracy$"):
        curve = 100 * scores.filter([head, head.replace(".many.", ".few.")]).dropna()
        if curve.shape[1] == 2 and len(curve.drop_duplicates()) > 1:
            axes.plot(*curve.T.to_numpy(), "o-", label=head.split(".")[1])
            for value, many, few in curve.itertuples():
                axes.annotate(f"{value:g}", (many, few), (5, 5), textcoords="offset points")
    if not axes.lines:
        return None
    axes.set(xlabel="Many-shot accuracy, %", ylabel="Few-shot accuracy, %")
    axes.set_title(f"The validation set, by {parameter}")
    axes.margins(0.1)
    axes.grid(color="0.92")
    axes.legend()
    return figure


def _differing(finished: list[PointResult]) -> pd.DataFrame:
    scores = pd.DataFrame([e.scores for e in finished], [e.run_id[:8] for e in finished])
    return scores.loc[:, scores.nunique(dropna=False) > 1] if len(finished) > 1 else scores


def _without_seeds(result: PointResult) -> dict:
    return {key: value for key, value in result.point.items() if not key.endswith("seed")}


def _setting(result: PointResult) -> str:
    return ", ".join(f"{key}={value}" for key, value in _without_seeds(result).items())


def _mean_and_spread(values: pd.Series) -> str:
    if not values.count():
        return "-"
    spread = f" ± {format_score(values.std())}" if values.count() > 1 else ""
    return format_score(values.mean()) + spread
