"""Two runs side by side: the parameters and scores that differ, with paired intervals."""

import tempfile
from pathlib import Path

import pandas as pd
from mlflow import MlflowClient
from mlflow.entities import Run

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.datasets.provenance import Origin
from wildtext.evaluation.paired import Difference, paired_differences
from wildtext.workflow.tracking.store import every

_BY_AGE = ("last", "previous")


def find_run(client: MlflowClient, wanted: str) -> Run:
    """A pipeline's run by its id or the id's start, its version, its name, `last` or `previous`."""
    experiments = client.search_experiments(filter_string="name LIKE 'wildtext-%'")
    ids = [experiment.experiment_id for experiment in experiments]
    runs = every(client.search_runs, ids, "tags.version != ''")
    finished = [run for run in runs if run.info.status == "FINISHED"]
    if wanted in _BY_AGE:
        alike = [run for run in finished if _kind(run) == _kind(finished[0])]
        found = alike[_BY_AGE.index(wanted) :][:1]
    else:
        found = [run for run in finished if run.info.run_name == wanted][:1] or [
            run
            for run in runs
            if run.info.run_id.startswith(wanted) or run.data.tags["version"] == wanted
        ]
    if len(found) > 1:
        raise WildtextError(f"{len(found)} runs have an id that starts with '{wanted}'")
    if not found:
        latest = ", ".join(f"{run.info.run_id[:8]} ({run.info.run_name})" for run in finished[:5])
        raise WildtextError(f"there is no run {wanted}; the latest are: {latest or 'none'}")
    return found[0]


def compare_runs(client: MlflowClient, a: Run, b: Run) -> str:
    parts = ["\n".join(_heading(letter, run) for letter, run in zip("AB", (a, b), strict=True))]
    parameters = _side_by_side(a.data.params, b.data.params).fillna("-")
    parameters = parameters[parameters["A"] != parameters["B"]]
    parts.append(_text(parameters) if len(parameters) else "The parameters are the same.")

    scores = _side_by_side(a.data.metrics, b.data.metrics)
    both = scores.dropna()
    changed = both[both["A"] != both["B"]]
    if len(changed):
        parts += _differences(changed, _paired(client, a, b, changed.index.tolist()))
    parts.append(f"{len(both) - len(changed)} of the {len(both)} scores that both have are equal.")
    for letter, other in ("AB", "BA"):
        if alone := sorted({key.split(".")[1] for key in scores.index[scores[other].isna()]}):
            parts[-1] += f"\nOnly {letter} has some scores of: {', '.join(alone)}."
    return "\n\n".join(parts)


def format_score(value: float) -> str:
    """A count in full, and a share to three places."""
    return f"{value:,.0f}" if abs(value) > 1 and value % 1 == 0 else f"{value:.3f}"


def _kind(run: Run) -> tuple[str, str]:
    """`previous` is the run before the last one in its environment and of its pipeline."""
    return run.data.tags.get("env", ""), run.info.run_name.partition(" ")[0]


def _heading(letter: str, run: Run) -> str:
    tags, status = run.data.tags, run.info.status
    origin = Origin(
        id=run.info.run_id,
        name=run.info.run_name,
        env=run.data.params.get("env", ""),
        commit=tags.get("mlflow.source.git.commit", ""),
        edited=tags.get("mlflow.source.git.dirty") == "True",
    )
    return f"{letter}: {origin}" + ("" if status == "FINISHED" else f", {status.lower()}")


def _side_by_side(a: dict, b: dict) -> pd.DataFrame:
    return pd.DataFrame({"A": pd.Series(a), "B": pd.Series(b)}).sort_index()


def _paired(client: MlflowClient, a: Run, b: Run, keys: list[str]) -> dict[str, Difference]:
    """By score, for the models whose predictions both runs have kept."""
    files = [
        {Path(file.path).stem: file.path for file in client.list_artifacts(run_id, "predictions")}
        for run_id in (a.info.run_id, b.info.run_id)
    ]
    models = sorted({key.split(".")[1] for key in keys}.intersection(*files))
    found = {}
    for model in progress(models, "resampling", len(models), unit="model"):
        with tempfile.TemporaryDirectory() as folder:
            tables = [
                pd.read_parquet(client.download_artifacts(run.info.run_id, files[0][model], folder))
                for run in (a, b)
            ]
        for (task, subset, metric), difference in paired_differences(*tables).items():
            found[f"{task}.{model}.{subset}.{metric}"] = difference
    return found


def _differences(scores: pd.DataFrame, paired: dict[str, Difference]) -> list[str]:
    def cells(key: str, a: float, b: float) -> list[str]:
        is_count = max(abs(a), abs(b)) > 1 and not (a % 1 or b % 1)
        row = [format_score(a), format_score(b), f"{b - a:+,.{0 if is_count else 3}f}"]
        if not (found := paired.get(key)):
            return [*row, "", "", ""]
        mark = "*" if round(found.low, 3) > 0 or round(found.high, 3) < 0 else ""
        rows = f"{found.shared:,} of {found.rows:,}"
        return [*row, f"[{found.low:+.3f}, {found.high:+.3f}]", rows, mark]

    columns = ["A", "B", "B - A", "95% interval", "rows in both", ""]
    table = pd.DataFrame([cells(*row) for row in scores.itertuples()], scores.index, columns)
    if not paired:
        return [_text(table[columns[:3]])]
    note = "Intervals cover the choice of test rows, not of the seed. * marks one without zero."
    return [_text(table), note]


def _text(table: pd.DataFrame) -> str:
    return "\n".join(line.rstrip() for line in table.to_string().splitlines())
