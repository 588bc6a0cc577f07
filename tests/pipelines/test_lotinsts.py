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

import mlflow
import nbformat
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from kedro.framework.project import configure_project
from kedro_viz.api.rest.responses.run_events import get_run_status_response
from kedro_viz.data_access import DataAccessManager
from kedro_viz.integrations.kedro.data_loader import load_data
from kedro_viz.models.flowchart.node_metadata import DataNodeMetadata, TaskNodeMetadata
from kedro_viz.server import populate_data
from nbclient import NotebookClient

from wildtext.cli import cli, pipelines
from wildtext.common.errors import WildtextError
from wildtext.registry.labelled import LABELLED
from wildtext.registry.public_corpus import CORPUS_FILE
from wildtext.workflow.session import with_upstream
from wildtext.workflow.tracking.store import Store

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
    folder = tmp_path_factory.mktemp("project") / "p[1] my%20data?"
    folder.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        pipelines.init()
        (folder / "conf/local/parameters.yml").write_text(yaml.safe_dump(TINY))
        kill_during_training(folder)
        return folder, printed(pipelines.stale, rerun=True)


@pytest.fixture
def project(finished, tmp_path, monkeypatch, own_imports):
    """A copy to change."""
    folder = tmp_path / "project"
    shutil.copytree(finished[0], folder)
    monkeypatch.chdir(folder)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    return folder


def runs_in(project, condition):
    store = Store(project)
    return store.client.search_runs(store.experiments(), condition)


def test_a_killed_run_goes_on_from_its_checkpoint(finished, project):
    folder, output = finished
    assert re.search(r"finetune\.fit_char_bert +never run", output)
    assert "pretrain." not in output

    resumed, killed = runs_in(folder, "attributes.run_name = 'finetune.fit_char_bert'")
    assert (killed.info.status, resumed.info.status) == ("KILLED", "FINISHED")
    assert "loss" in resumed.data.metrics
    assert printed(pipelines.stale) == ""
    assert not list(folder.glob("data/**/checkpoint*"))
    assert list(folder.parent.iterdir()) == [folder]


def test_the_results_keep_their_contract(finished):
    folder, output = finished
    reports = folder / "data/08_reporting/sample"
    metrics = pd.read_csv(reports / "metrics.csv")
    assert list(metrics.columns) == ["task", "model", "subset", "metric", "value"]
    assert not metrics.duplicated(["task", "model", "subset", "metric"]).any()
    assert metrics.groupby("task")["metric"].agg(set).to_dict() == {
        "corpus": {"strings", "classes"},
        "csc": {"accuracy", "macro_f1"},
        "new": {"accuracy"},
        "osc": {"auc"},
        "osv": {"accuracy"},
        "valid": {"accuracy", "macro_f1"},
    }
    scores = metrics.query("task != 'corpus'")
    models = scores.groupby("task")["model"].agg(set)
    assert models.pop("new") == {"char_bert"}
    assert models.tolist() == [MODELS] * 4
    assert scores["value"].between(0, 1).all()
    # Chance is under 2%.
    assert scores.query("task == 'csc' and subset == 'overall'")["value"].min() > 0.15
    assert all(text in output for text in (*MODELS, "Synthetic"))
    page = (reports / "report.html").read_text(encoding="utf-8")
    assert "Synthetic" in page
    claims = pd.read_csv(reports / "claims_lotinsts.csv")
    assert list(claims.columns) == ["claim", "verdict", "evidence"]
    assert len(claims) >= 8
    assert all(evidence in page for evidence in claims["evidence"])


def test_the_default_rules_leave_the_partition_as_earlier_releases_wrote_it(finished):
    folder, _ = finished
    files = folder.glob("data/05_model_input/sample/partition/*/partition/*")
    assert {path.suffix for path in files} == {".parquet"}


def test_the_run_has_every_score_its_parameters_and_a_report_that_names_it(finished):
    folder, _ = finished
    (run,) = runs_in(folder, "attributes.run_name = 'lotinsts' and attributes.status = 'FINISHED'")
    metrics = pd.read_csv(folder / "data/08_reporting/sample/metrics.csv")
    scores = {".".join(row[:4]): row[4] for row in metrics.itertuples(index=False)}
    assert run.data.metrics == pytest.approx(scores, abs=1e-6)
    assert run.data.params["cleaning.max_words"] == "63"
    assert "partition" in {used.dataset.name for used in run.inputs.dataset_inputs}
    report = Store(folder).client.download_artifacts(run.info.run_id, "report.html")
    assert f"Run {run.info.run_id[:8]} (lotinsts, environment sample" in Path(report).read_text(
        "utf-8"
    )


def test_every_model_answers_raw_strings_from_mlflow_even_in_a_moved_project(project):
    cli.main(["run", "--only-missing-outputs"], standalone_mode=False)
    (predictions,) = project.glob("data/07_*/sample/char_bert_predictions/*/*/")
    clean = pd.read_parquet(predictions).head(5)
    raw = [*("<b>" + clean["text"].str.upper() + "</b>"), None]
    with Store(project).as_default("0"):
        models = {
            name: mlflow.pyfunc.load_model(f"models:/wildtext-sample-{name}/latest")
            for name in (*MODELS, "everyday_matcher")
        }
    answers = {name: model.predict(raw) for name, model in models.items()}
    institutions = pd.read_parquet(next(project.glob("data/*/sample/institutions/*/*/")))
    names = dict(zip(institutions["id"], institutions["name"], strict=True))
    for table in answers.values():
        assert table["name"].tolist() == [names.get(id, "") for id in table["id"]]
        assert table["confidence"].between(0, 1).all()
        assert table.iloc[-1].tolist() == ["", "", 0]
    assert answers["char_bert"]["id"].tolist()[:-1] == clean["prediction"].tolist()
    logged = [file for file in project.glob("mlartifacts/*/models/**/*") if file.is_file()]
    assert max(file.stat().st_size for file in logged) < 10_000
    assert sum(project.as_uri() in file.read_text() for file in logged) == len(models)


def test_the_report_accounts_for_every_string(finished):
    reports = finished[0] / "data/08_reporting/sample"
    funnel = pd.read_csv(reports / "funnel.csv", index_col="stage")["strings"]
    losses = pd.read_csv(reports / "losses.csv")
    lost = -funnel.diff()[["cleaned", "voted", "filtered"]]
    assert losses.groupby("stage")["strings"].sum().to_dict() == lost.to_dict()
    page = (reports / "report.html").read_text(encoding="utf-8")
    assert all(row.reason in page and f"−{row.strings:,}" in page for row in losses.itertuples())


def test_a_sweep_of_finetuning_runs_no_corpus_stage_and_its_points_compare(project):
    earlier = {run.info.run_id for run in runs_in(project, "")}
    table = printed(pipelines.sweep, pipeline="lotinsts", grid=["contrastive.neighbours=1,9"])
    names = {run.info.run_name for run in runs_in(project, "") if run.info.run_id not in earlier}
    assert {name.partition(".")[0] for name in names} == {
        "lotinsts contrastive",
        "finetune",
        "evaluate",
    }
    assert "finetune.fit_char_bert" not in names
    assert "valid.char_bert_contrastive.overall.accuracy" in table
    assert "csc." not in table
    assert (project / "data/sweeps/sample/head_against_tail.png").exists()
    assert printed(pipelines.stale) == ""

    first, second = (line.split()[0] for line in table.splitlines()[:2])
    compared = printed(pipelines.compare, first=first, second=second)
    assert re.search(r"^contrastive\.neighbours +1 +9$", compared, re.MULTILINE)
    rows = re.findall(r"^\w+\.(\w+)\.\S+ .* (\S+) +\[(\S+), (\S+)\]", compared, re.MULTILINE)
    assert {model for model, *_ in rows} == {"char_bert_contrastive"}
    assert all(float(low) <= float(change) <= float(high) for _, change, low, high in rows)


def test_the_training_seed_leaves_the_partition_as_it_is(project):
    listed = printed(pipelines.stale, params="training_seed=1")
    assert set(re.findall(r"^\w+", listed, re.MULTILINE)) == {"pretrain", "finetune", "evaluate"}
    assert "training_seed: 0 -> 1" in printed(pipelines.stale, params="seed=1")


def test_the_owner_adds_a_rule_a_pipeline_a_model_and_a_hook(finished, project, follow_docs):
    def command(*arguments):
        return subprocess.check_output([sys.executable, "-m", *arguments], text=True)

    def stale(name):
        return dict(
            line.split(maxsplit=1) for line in printed(pipelines.stale, pipeline=name).splitlines()
        )

    before = set(finished[0].rglob("*"))
    for name, recipe in (("sizes", "Add a pipeline"), ("nearest", "Add a model")):
        command("kedro", "pipeline", "create", name)
        follow_docs(recipe)
    follow_docs("Add a hook")
    assert "1 passed" in command("pytest", "-q")
    reports = {"evaluate.gather", "evaluate.tabulate", "evaluate.judge_claims", "evaluate.report"}
    assert set(stale("nearest")) == {"nearest.fit", "nearest.score_nearest", *reports}
    follow_docs("Add a cleaning rule")
    # The sample has no email address for the other rule to drop.
    Path("conf/local/parameters_more.yml").write_text("cleaning: {drop: {notes: corresponding}}")
    now_stale = stale("lotinsts")
    assert "cleaning.drop.emails: None -> '@'" in now_stale["clean_vote.clean"]
    every = {node.name for node in with_upstream("lotinsts").nodes}
    assert set(now_stale) == {name for name in every if not name.startswith("mag_ingest")}

    stages = "clean_vote,dedup_graph,partition,sizes,nearest"
    command("kedro", "run", f"--pipelines={stages}", "--tags=corpus,nearest")
    pipelines.run("sizes")
    cli.main(["run", "--nodes", "evaluate.gather,evaluate.tabulate"], standalone_mode=False)
    # This process has no hook, so a hook that only watches made nothing stale.
    assert stale("sizes") == {}
    outputs = project / "data/08_reporting/sample"
    assert pd.read_csv(outputs / "comparison.csv")["model"].tolist() == ["nearest"]
    assert "notes" in pd.read_csv(outputs / "losses.csv")["rule"].tolist()

    (run,) = runs_in(project, "tags.hooks = 'MemoryHook'")
    assert run.data.params["cleaning.replace.postcodes.with"] == " "
    assert run.data.metrics["csc.nearest.overall.accuracy"] > 0.15
    assert runs_in(project, "attributes.run_name = 'nearest.fit' and metrics.megabytes > 1")
    assert runs_in(project, "attributes.run_name = 'sizes.count' and metrics.largest_class > 1")
    with Store(project).as_default("0"):
        model = mlflow.pyfunc.load_model("models:/wildtext-sample-nearest/latest")
    known = model.get_raw_model().texts[0]
    assert model.predict([f"12345 {known.upper()}"])["confidence"].tolist() == [1]
    assert "emails" in model.get_raw_model().rules.drop
    # The project is a copy, and MLflow's own paths are absolute.
    assert set(finished[0].rglob("*")) == before


def test_kedro_viz_has_previews_sizes_source_files_and_the_last_run(project):
    viz = DataAccessManager()
    populate_data(viz, *load_data(project))
    drawn = {node.name: node for node in viz.get_nodes_for_registered_pipeline()}
    assert TaskNodeMetadata(task_node=drawn["clean"]).filepath.endswith("clean_vote/nodes.py")
    rows = pd.read_csv("data/08_reporting/sample/funnel.csv", index_col="stage")["strings"]
    assert DataNodeMetadata(data_node=drawn["partition"]).stats["rows"] == rows["filtered"]
    last_run = get_run_status_response()
    assert last_run.nodes[drawn["fit_char_bert"].id].duration > 0
    size = next(project.glob("data/*/sample/partition/*/*/*.parquet")).stat().st_size
    assert size <= last_run.datasets[drawn["partition"].id].size < size + 1000
    viz.create_modular_pipelines_tree_for_registered_pipeline()
    assert viz.get_sorted_layers_for_registered_pipeline()[::7] == ["raw", "reporting"]
    previews = {
        name: DataNodeMetadata(data_node=drawn[name])
        for name in ("partition", "metrics", "char_bert_scores", "summary", "figure3")
    }
    assert all(shown.preview for shown in previews.values())
    assert [shown.preview_type for shown in previews.values()] == ["TablePreview"] * 4 + [
        "ImagePreview"
    ]


def test_changing_a_rule_reports_its_effect_and_guards_the_models(project):
    rule = "cleaning.max_words=8"
    assert re.match(
        r"clean_vote\.clean +cleaning\.max_words: 63 -> 8", printed(pipelines.stale, params=rule)
    )

    output = printed(pipelines.stale, pipeline="partition", params=rule, rerun=True)
    assert re.search(r"0 gained, [1-9]\d* lost, 0 relabelled", output)
    assert re.search(r"from the run \w{8} \(lotinsts, environment sample", output)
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


def test_the_public_environment_reads_what_fetch_corpus_leaves(project, monkeypatch):
    monkeypatch.delenv("WILDTEXT_DATA", raising=False)
    rows = [{"text": f"Alder Univ {n}", "ids": ["01an7q238"], "count": 1} for n in range(3)]
    pq.write_table(pa.Table.from_pylist(rows, LABELLED), project / "data/01_raw" / CORPUS_FILE)
    pipelines.run("mag_ingest", env="public")
    (mentions,) = project.glob("data/02_intermediate/public/mentions/*/*/")
    assert len(pd.read_parquet(mentions)) == 3


def test_init_overwrites_nothing_and_hides_what_is_private_from_git(project):
    with pytest.raises(WildtextError, match="already has conf"):
        pipelines.init()
    subprocess.run(["git", "init", "--quiet"], check=True)
    listed = subprocess.check_output(
        ["git", "ls-files", "--others", "--exclude-standard"], text=True
    )
    assert "conf/base/catalog.yml" in listed
    assert not re.search("^(conf/local|data|mlflow|mlartifacts)", listed, re.MULTILINE)


def test_the_notebook_runs(finished):
    notebook = nbformat.read(Path(__file__).parents[2] / "notebooks/tour.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": finished[0]}}).execute()
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert sum("image/png" in data for data in shown) == 3
    assert any("char_bert_contrastive" in data.get("text/html", "") for data in shown)
