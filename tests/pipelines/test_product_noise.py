"""The real command on a few generated titles."""

import pandas as pd
import pytest
import yaml
from mlflow import MlflowClient

from wildtext.cli import pipelines

NOISES = ["multi_epoch", "similarity"]
TINY = {
    "product_data": {"sample_rows": 400},
    "product_study": {"noise": {"classifier": "ngram"}},
    "product_grid": {
        "run": "tiny",
        "parts": {"tiny": [{"noises": NOISES, "rates": [0.2], "methods": ["base", "robust"]}]},
    },
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    pipelines.init()
    (tmp_path / "conf/local/parameters.yml").write_text(yaml.safe_dump(TINY))
    return tmp_path


def test_results_keep_their_contract_and_each_cell_has_a_run(project):
    pipelines.run("product_noise")
    reports = project / "data/08_reporting/sample"
    results = pd.read_csv(reports / "product_results.csv")
    columns = "dataset split classifier noise rate method seed macro_f1 seconds"
    assert list(results.columns) == columns.split()
    assert results.groupby("method")["noise"].agg(list).tolist() == [NOISES, NOISES]
    assert results["macro_f1"].between(0.3, 1).all()
    assert "Synthetic" in (reports / "product_report.html").read_text(encoding="utf-8")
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
