import subprocess
import sys

import pytest
from mlflow import MlflowClient


def latest_runs(client):
    """The runs of the last pipeline run, and of earlier ones under other names, by name."""
    experiment = client.get_experiment_by_name("wildtext-sample").experiment_id
    runs = client.search_runs([experiment], order_by=["start_time ASC"])
    return {run.info.run_name: run for run in runs}


def test_a_run_has_a_child_for_each_node_and_trial(toy, tmp_path):
    toy.run(params={"seed": 5})
    client = MlflowClient()
    runs = latest_runs(client)
    parents = {"clean": "lotinsts", "train": "lotinsts", "score": "lotinsts", "cell": "train"}
    for child, parent in parents.items():
        assert runs[child].data.tags["mlflow.parentRunId"] == runs[parent].info.run_id
        assert runs[child].info.status == runs[parent].info.status == "FINISHED"

    clean, train = runs["clean"].data, runs["train"].data
    assert clean.params["rules.min_letters"] == "2"
    assert (clean.metrics["rows.words"], clean.metrics["rows.dropped"]) == (3, 1)
    assert clean.metrics["seconds"] > 0
    version = toy.catalog()["words"].path.parent.name
    assert clean.tags["output.words"] == train.tags["input.words"] == version
    curve = client.get_metric_history(runs["train"].info.run_id, "loss")
    assert [(point.step, point.value) for point in curve] == [(0, 0.9), (1, 0.4)]
    assert runs["cell"].data.params == {"rate": "0.2"}
    assert runs["cell"].data.metrics == {"macro_f1": 0.75}
    assert [file.path for file in client.list_artifacts(runs["score"].info.run_id)] == [
        "result.txt"
    ]


def test_failed_and_killed_runs_are_marked(toy):
    toy.interrupt = True
    with pytest.raises(RuntimeError):
        toy.run()
    client = MlflowClient()
    runs = latest_runs(client)
    statuses = [runs[name].info.status for name in ("lotinsts", "clean", "train")]
    assert statuses == ["FAILED", "FINISHED", "FAILED"]

    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        tags = {"host": runs["train"].data.tags["host"], "pid": str(gone.pid)}
    killed = client.create_run(runs["train"].info.experiment_id, tags=tags)
    toy.run(node_names=["clean"])
    assert client.get_run(killed.info.run_id).info.status == "KILLED"


def test_only_the_first_process_of_a_launch_writes(toy, monkeypatch):
    toy.run(node_names=["clean"])
    monkeypatch.setenv("RANK", "1")
    assert toy.run(node_names=["train"]) == ["train"]
    assert not toy.catalog().exists("model")


def test_the_results_are_printed_last(toy, capsys):
    toy.run()
    assert capsys.readouterr().out.endswith("3 of 4\n")
