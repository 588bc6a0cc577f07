import json
import subprocess
import sys
from pathlib import Path

import mlflow
import pandas as pd
import pytest
from kedro.pipeline import Node
from mlflow import MlflowClient

from wildtext.common.errors import WildtextError
from wildtext.workflow.tracking.serving import POINTER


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


def test_a_partial_run_carries_the_scores_that_still_hold(toy):
    def carried(**options):
        toy.run(**options)
        data = latest_runs(MlflowClient())[options.get("pipeline_names", ["lotinsts"])[0]].data
        return data.params["rules.min_letters"], data.metrics.get("toy.word.overall.known")

    longer = {"rules": {"min_letters": 3}}
    assert carried() == ("2", 3)
    assert carried(node_names=["clean"]) == carried(pipeline_names=["baselines"]) == ("2", 3)
    assert carried(node_names=["clean"], params=longer) == ("3", None)
    # conf/ says 2, but the stored words were cleaned with 3.
    assert carried(node_names=["train", "score"]) == ("3", 2)


def test_a_run_names_the_projects_commit_and_its_inputs(toy):
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for command in (["init"], ["commit", "--allow-empty", "--message=Start"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    toy.run()
    run = latest_runs(MlflowClient())["lotinsts"]
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert run.data.tags["mlflow.source.git.commit"] == commit
    assert [used.dataset.name for used in run.inputs.dataset_inputs] == ["source"]
    origin = toy.catalog()["words"].provenance.run
    assert (origin.id, origin.commit, origin.edited) == (run.info.run_id, commit, True)


def test_an_owners_node_logs_to_its_own_run(toy):
    toy.own = [Node(lambda _: mlflow.log_metric("mine", 0.5) and None, "words", None, name="own")]
    toy.run()
    run = latest_runs(MlflowClient())["own"]
    assert (run.data.metrics["mine"], run.info.status) == (0.5, "FINISHED")


def test_a_model_is_registered_once_and_answers_from_the_catalogs_files(toy):
    def versions():
        return MlflowClient().search_model_versions("name = 'wildtext-sample-word'")

    before = len(versions())
    toy.run()
    toy.run(only_missing_outputs=True)
    assert len(versions()) == before + 1
    model = mlflow.pyfunc.load_model("models:/wildtext-sample-word/latest")
    texts, ids = ["yale", "mit", None], ["yale", "", ""]
    table = pd.DataFrame({"row": range(3), "text": texts})
    for given in (texts, table, table.to_dict("list"), table.to_dict("records")):
        answers = model.predict(given).to_dict("list")
        assert answers == {"id": ids, "name": ids, "confidence": [1, 0, 0]}
    logged = MlflowClient().get_logged_model(model.model_id)
    assert {metric.key: metric.value for metric in logged.metrics} == {"toy.word.overall.known": 3}
    assert "wildtext-sample-word" in logged.tags["mlflow.modelVersions"]
    assert [file.parts[-4] for file in toy.folder.rglob("words.json")] == ["model"]


def test_only_the_catalog_chooses_a_logged_models_class(toy):
    toy.run()
    pointer = Path(
        mlflow.artifacts.download_artifacts("models:/wildtext-sample-word/latest"), POINTER
    )
    assert "WordModel" not in pointer.read_text()

    def load_as(model):
        folder = json.loads(pointer.read_text())["folder"]
        pointer.write_text(json.dumps({"model": model, "folder": folder}))
        return mlflow.pyfunc.load_model(str(pointer.parent))

    # As release 0.1 wrote it.
    assert load_as("wildtext.WordModel").predict(["yale"])["id"].tolist() == ["yale"]
    with pytest.raises(WildtextError, match="the catalog has no model this"):
        load_as("this.Model")
    assert "this" not in sys.modules


def test_a_partial_run_names_the_parameters_and_run_that_made_its_inputs(toy, caplog):
    toy.run(params={"rules": {"min_letters": 3}})
    first = latest_runs(MlflowClient())["lotinsts"].info.run_id
    assert "Stored inputs" not in caplog.text
    toy.run(from_nodes=["train"])
    assert "made with rules.min_letters=3, not 2." in caplog.text
    assert latest_runs(MlflowClient())["lotinsts"].data.tags["reused_runs"] == first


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
    assert not toy.catalog().exists("word_model")


def test_the_results_are_printed_last(toy, capsys):
    toy.run()
    assert capsys.readouterr().out.endswith("3 of 4\n")
