"""A toy project on the real frame: words are read, filtered, "learnt" and scored."""

import json
from pathlib import Path
from typing import Literal

import pandas as pd
import pyarrow as pa
import pytest
import yaml
from kedro.framework.project import configure_project, settings
from kedro.pipeline import Node, Pipeline

from wildtext import pipeline_registry
from wildtext.common.parameters import Parameters
from wildtext.common.recording import record, trial
from wildtext.evaluation.interface import Predictions


class Rules(Parameters):
    min_letters: int
    lower: bool = True


class WordModel:
    def __init__(self, words):
        self.words = words

    def predict(self, texts):
        known = [text in self.words for text in texts]
        return Predictions(
            [text * is_known for text, is_known in zip(texts, known, strict=True)], known
        )

    def save(self, folder):
        (folder / "words.json").write_text(json.dumps(self.words))

    @classmethod
    def load(cls, folder):
        return cls(json.loads((folder / "words.json").read_text()))


class Toy:
    """The project's folder, its nodes, and what they have done."""

    def __init__(self, folder):
        self.folder = folder
        self.ran, self.resumed = [], []
        self.interrupt = False
        self.own = []

    def clean(self, source: str, rules: Rules, engine: Literal["local", "spark"]):
        self.ran.append("clean")
        words = Path(source).read_text().split()
        kept = [word for word in words if len(word) >= rules.min_letters]
        return pa.table({"word": kept}), pa.table({"word": sorted(set(words) - set(kept))})

    def train(self, words, workspace, seed: int):
        self.ran.append("train")
        self.resumed.append((workspace / "checkpoint").exists())
        (workspace / "checkpoint").touch()
        if self.interrupt:
            raise RuntimeError("interrupted")
        for step, loss in enumerate([0.9, 0.4]):
            record({"loss": loss}, step)
        with trial("cell", {"rate": 0.2}):
            record({"macro_f1": 0.75})
        return WordModel(words.to_table()["word"].to_pylist())

    def score(self, model, words, dropped):
        self.ran.append("score")
        known = pd.DataFrame({"subset": ["overall"], "known": [len(model.words)]})
        return f"{len(model.words)} of {words.count_rows() + dropped.count_rows()}", known

    def count(self, words):
        self.ran.append("count")
        return str(words.count_rows())

    def pipelines(self):
        inputs = ["source", "params:rules", "params:engine"]
        nodes = [
            Node(self.clean, inputs, ["words", "dropped"], name="clean"),
            Node(self.train, ["words", "workspace", "params:seed"], "word_model", name="train"),
            Node(self.score, ["word_model", "words", "dropped"], ["result", "known"], name="score"),
        ]
        return {
            "lotinsts": Pipeline(nodes),
            "__default__": Pipeline([*nodes, *self.own]),
            **({"own": Pipeline(self.own)} if self.own else {}),
            "baselines": Pipeline([Node(self.count, "words", "total", name="count")]),
        }

    def session(self, env=None, params=None):
        return settings.SESSION_CLASS.create(self.folder, env=env, runtime_params=params)

    def run(self, env=None, params=None, **options):
        """Run, and return the nodes that ran."""
        self.ran = []
        with self.session(env, params) as session:
            session.run(**options)
        return self.ran

    def catalog(self, env=None, params=None):
        return self.session(env, params).load_context().catalog

    def write(self, name, content):
        path = self.folder / "conf" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(yaml.safe_dump(content))


@pytest.fixture(scope="session")
def tracking_uri(tmp_path_factory):
    """One store for all these tests, since MLflow takes seconds to make one."""
    return f"sqlite:///{tmp_path_factory.mktemp('tracking') / 'mlflow.db'}"


@pytest.fixture
def toy(tmp_path, monkeypatch, tracking_uri):
    toy = Toy(tmp_path / "my project")
    toy.write(
        "base/parameters.yml",
        {"seed": 0, "engine": "local", "rules": {"min_letters": 2}, "sources": {"words": "in.txt"}},
    )
    toy.write("real/parameters.yml", {"sources": {"words": "$WILDTEXT_DATA/in.txt"}})

    def entry(kind, path, **more):
        folder, name = path.split("/")
        filepath = f"data/{folder}/${{globals:env}}/{name}"
        return {"type": f"wildtext.datasets.{kind}", "filepath": filepath, **more}

    catalog = {
        "source": {"type": "wildtext.datasets.Source", "parameter": "sources.words"},
        "words": entry("Parquet", "03_primary/words"),
        "dropped": entry("Parquet", "03_primary/dropped"),
        "workspace": entry("Workspace", "06_models/workspace"),
        "known": entry("File", "08_reporting/known.csv", dataset="pandas.CSVDataset")
        | {"metadata": {"scores": "toy.word.{subset}"}},
        "word_model": entry("Model", "06_models/model", model="wildtext.WordModel"),
        "result": entry("Report", "08_reporting/result.txt", dataset="text.TextDataset", show=True),
        "total": entry("Report", "08_reporting/total.txt", dataset="text.TextDataset"),
    }
    toy.write("base/catalog_evaluate.yml", catalog)
    (toy.folder / "in.txt").write_text("a of yale oxford")

    monkeypatch.chdir(toy.folder)
    monkeypatch.setattr("wildtext.workflow.project.PACKAGED_CONF", tmp_path / "packaged")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_uri)
    monkeypatch.setattr("wildtext.WordModel", WordModel, raising=False)
    monkeypatch.setattr(pipeline_registry, "register_pipelines", toy.pipelines)
    configure_project("wildtext")
    yield toy
    configure_project("wildtext")  # forgets the toy's pipelines
