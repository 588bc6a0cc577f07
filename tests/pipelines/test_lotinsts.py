"""The real commands on a tiny sample, in a project made by `wildtext init`.

One run serves every test. It is killed during training, and then brought up to date.
"""

import contextlib
import io
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import yaml
from kedro.framework.project import configure_project
from mlflow import MlflowClient
from nbclient import NotebookClient

from wildtext.cli import cli, pipelines
from wildtext.common.errors import WildtextError

TINY = {
    "sample": {"institutions": 80, "largest_class": 120},
    "partition": {"open_share": 0.2},
    "pretraining": {"schedule": {"steps": 4}},
    "classifier": {"schedule": {"steps": 60, "batch_size": 32, "checkpoint_seconds": 0}},
    "contrastive": {"schedule": {"steps": 4}},
    "matcher": {"first_trees": 10, "second_trees": 20, "verifier_trees": 10},
    "evaluation": {"resamples": 20},
}
MODELS = {"naive_bayes", "char_bert", "char_bert_contrastive", "matcher_strings", "matcher"}
KEDRO_RUN = [sys.executable, "-m", "kedro", "run", "--pipeline=lotinsts"]


def printed(command, **options):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        command(**options)
    return output.getvalue()


def kill_during_training(folder):
    with subprocess.Popen(KEDRO_RUN) as process:
        while process.poll() is None:
            if any(folder.glob("data/*/sample/workspaces/char_bert/*/*/files/checkpoint*")):
                process.kill()
            time.sleep(0.01)
    assert process.returncode == -signal.SIGKILL


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The project's folder, and what `wildtext stale --run` printed after the kill."""
    folder = tmp_path_factory.mktemp("project")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        pipelines.init()
        (folder / "conf/local/parameters.yml").write_text(yaml.safe_dump(TINY))
        kill_during_training(folder)
        return folder, printed(pipelines.stale, rerun=True)


@pytest.fixture
def project(finished, tmp_path, monkeypatch):
    """A copy to change."""
    folder = tmp_path / "project"
    shutil.copytree(finished[0], folder, ignore=shutil.ignore_patterns("mlartifacts"))
    monkeypatch.chdir(folder)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    return folder


def test_a_killed_run_goes_on_from_its_checkpoint(finished, project):
    folder, output = finished
    assert re.search(r"finetune\.fit_char_bert +never run", output)
    assert "pretrain." not in output

    client = MlflowClient(f"sqlite:///{folder / 'mlflow.db'}")
    experiment = client.get_experiment_by_name("wildtext-sample").experiment_id
    named = "attributes.run_name = 'finetune.fit_char_bert'"
    resumed, killed = client.search_runs([experiment], named)
    assert (killed.info.status, resumed.info.status) == ("KILLED", "FINISHED")
    assert client.get_metric_history(resumed.info.run_id, "loss")
    assert printed(pipelines.stale) == ""
    assert not list(folder.glob("data/**/checkpoint*"))


def test_the_results_keep_their_contract(finished):
    folder, output = finished
    reports = folder / "data/08_reporting/sample"
    metrics = pd.read_csv(reports / "metrics.csv")
    assert list(metrics.columns) == ["task", "model", "subset", "metric", "value"]
    assert not metrics.duplicated(["task", "model", "subset", "metric"]).any()
    assert metrics.groupby("task")["metric"].agg(set).to_dict() == {
        "corpus": {"strings", "classes"},
        "csc": {"accuracy", "macro_f1"},
        "osc": {"auc"},
        "osv": {"accuracy"},
    }
    scores = metrics.query("task != 'corpus'")
    assert scores.groupby("task")["model"].agg(set).tolist() == [MODELS] * 3
    assert scores["value"].between(0, 1).all()
    # Chance is under 2%.
    assert scores.query("task == 'csc' and subset == 'overall'")["value"].min() > 0.15
    assert all(text in output for text in (*MODELS, "Synthetic"))
    assert "Synthetic" in (reports / "report.html").read_text(encoding="utf-8")


def test_changing_a_rule_reports_its_effect_and_guards_the_models(project):
    rule = "cleaning.max_words=8"
    assert re.match(
        r"clean_vote\.clean +cleaning\.max_words: 63 -> 8", printed(pipelines.stale, params=rule)
    )

    output = printed(pipelines.stale, pipeline="partition", params=rule, rerun=True)
    assert re.search(r"0 gained, [1-9]\d* lost, 0 relabelled", output)
    examples = re.findall(r"^  lost +'(.*)'  \[", output, flags=re.MULTILINE)
    assert examples
    assert all(len(example.split()) > 8 for example in examples)
    with pytest.raises(WildtextError, match="_model was made from another version of partition"):
        pipelines.run("evaluate", params=rule)


def test_a_baseline_shares_the_table_until_its_test_data_changes(project):
    def models_after(*arguments):
        configure_project("wildtext")
        cli.main(["run", *arguments], standalone_mode=False)
        return set(pd.read_csv("data/08_reporting/sample/comparison.csv")["model"])

    table = "evaluate.gather,evaluate.tabulate"
    scool = f"baselines.fit_scool,baselines.score_scool,{table}"
    assert models_after("--pipeline=baselines", "--nodes", scool) == {*MODELS, "scool"}
    new_pairs = f"partition.pair_open_set,evaluate.score_naive_bayes,{table}"
    fewer = "verification.max_pairs=10"
    assert models_after("--nodes", new_pairs, "--params", fewer) == {"naive_bayes"}


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        (
            "cleaning.max_word=8",
            "unknown parameter cleaning.max_word; did you mean cleaning.max_words?",
        ),
        ("sources.mentions=gone.csv", "gone.csv, which does not exist"),
        ("sources.mentions=empty.csv", "empty.csv"),
        ("cleaning.max_characters=1", "empty"),
    ],
)
def test_a_mistake_is_one_line_and_the_last_results_stay(project, capsys, params, cause):
    (project / "empty.csv").write_text("affiliation,ror_id\n")
    configure_project("wildtext")
    with pytest.raises(SystemExit) as stopped:
        cli.main(["run", "--pipeline=lotinsts", "--params", params])
    last_line = capsys.readouterr().err.splitlines()[-1]
    assert stopped.value.code == 1
    assert last_line.startswith("Error: ")
    assert cause in last_line
    assert not pd.read_csv("data/08_reporting/sample/metrics.csv").empty


def test_kedro_prints_nothing_but_the_cause(project):
    run = subprocess.run(
        [*KEDRO_RUN, "--params", "sed=1"], capture_output=True, text=True, check=False
    )
    assert (run.returncode, run.stdout) == (1, "")
    assert run.stderr == "Error: unknown parameter sed; did you mean seed?\n"


def test_init_overwrites_nothing(project):
    with pytest.raises(WildtextError, match="already has conf"):
        pipelines.init()


def test_the_notebook_runs(finished):
    notebook = nbformat.read(Path(__file__).parents[2] / "notebooks/tour.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": finished[0]}}).execute()
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert sum("image/png" in data for data in shown) == 3
    assert any("char_bert_contrastive" in data.get("text/html", "") for data in shown)
