"""The real command on a few generated titles."""

import re
import subprocess
import sys

import pandas as pd
import pytest
import yaml
from mlflow import MlflowClient

from wildtext.cli import pipelines

NOISES = ["multi_epoch", "similarity"]
SMALL = {"product_data": {"sample_rows": 400}, "product_study": {"noise": {"classifier": "ngram"}}}
TINY = {
    **SMALL,
    "product_grid": {
        "run": "tiny",
        "parts": {"tiny": [{"noises": NOISES, "rates": [0.2], "methods": ["base", "robust"]}]},
    },
}


@pytest.fixture
def project(tmp_path, monkeypatch, own_imports):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    pipelines.init()
    (tmp_path / "conf/local/parameters.yml").write_text(yaml.safe_dump(TINY))
    return tmp_path


def test_it_runs_under_a_plain_runner(project, run_plainly):
    assert len(run_plainly(project, "product_noise").load("product_results")) == 4


def test_each_cell_has_a_run_and_the_owners_cells_join_them(project, follow_docs, capsys):
    pipelines.run("product_noise")
    reports = project / "data/08_reporting/sample"
    results = pd.read_csv(reports / "product_results.csv")
    columns = "dataset split classifier noise rate method seed macro_f1 seconds"
    assert list(results.columns) == columns.split()
    assert results.groupby("method")["noise"].agg(list).tolist() == [NOISES, NOISES]
    assert results["macro_f1"].between(0.3, 1).all()
    assert "Synthetic" in (reports / "product_report.html").read_text(encoding="utf-8")
    claims = pd.read_csv(reports / "claims_product_noise.csv")
    assert list(claims.columns) == ["claim", "verdict", "evidence"]
    assert claims["verdict"].tolist() == ["untested"] * 17
    scores = pd.read_csv(next(project.glob("data/*/sample/product_scores.csv/*/*.csv")))
    assert scores.iloc[0, :4].tolist() == [
        "sample",
        "ngram_base",
        "random_multi_epoch_20",
        "macro_f1",
    ]

    client = MlflowClient(f"sqlite:///{project / 'mlflow.db'}")
    experiment = client.get_experiment_by_name("wildtext-sample").experiment_id
    assert len(client.search_runs([experiment], "metrics.macro_f1 > 0")) == len(results)

    (project / "conf/local/parameters.yml").write_text(yaml.safe_dump(SMALL))
    follow_docs("Add a noise, a method or a classifier")
    capsys.readouterr()
    pipelines.stale("product_noise", rerun=True)
    stale = re.findall(r"^product_noise\.(\w+)", capsys.readouterr().out, re.MULTILINE)
    assert set(stale) == {
        "make_noise",
        "train_cells",
        "describe",
        "score_cells",
        "judge_claims",
        "report",
    }
    (run,) = client.search_runs([experiment], "tags.version != ''", max_results=1)
    assert len(run.data.metrics) == 4
    own = "sample.my_study_BriefNgram_my_study_LabelSmoothing.random_my_study_uniform_40.macro_f1"
    assert run.data.metrics[own] > 0.3
    page = (reports / "product_report.html").read_text(encoding="utf-8")
    assert all(f"my_study.{name}" in page for name in ("uniform", "LabelSmoothing", "BriefNgram"))

    with (project / "src/my_study.py").open("a") as code:
        code.write("EDITED = True")
    command = [sys.executable, "-c", "from wildtext.cli.app import main; main()"]
    listed = subprocess.check_output([*command, "stale", "product_noise"], text=True)
    assert re.match(r"product_noise.make_noise +the code of my_study changed", listed)
