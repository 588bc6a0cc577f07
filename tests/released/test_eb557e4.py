"""What the release eb557e4 stored must open whole.

The archive is a tiny project that it made from a generated sample: its `conf/`, its tables and a
model of every kind. `held.json` has the rows and answers that the release itself read from them.
"""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest

from wildtext.products import ProductClassifier

# In a process of its own, since Kedro keeps one project in global state.
LOOK = """
import json
from pathlib import Path
from kedro.framework.project import settings
from kedro.framework.startup import bootstrap_project

bootstrap_project(Path.cwd())
load = settings.SESSION_CLASS.create(Path.cwd()).load_context().catalog.load
held = json.loads(Path("held.json").read_text())
Path("found.json").write_text(json.dumps({
    "rows": {name: load(name).count_rows() for name in held["rows"]},
    "predictions": {
        name: list(map(str, load(name).predict(held["texts"]).labels))
        for name in held["predictions"]
    },
    "others": [name for name in held["others"] if load(name) is not None],
}))
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("eb557e4")
    with tarfile.open(Path(__file__).with_name("eb557e4.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def held(project):
    return json.loads((project / "held.json").read_text())


@pytest.fixture(scope="module")
def found(project):
    own_cache = os.environ | {"XDG_CACHE_HOME": str(project / "cache")}
    subprocess.run([sys.executable, "-c", LOOK], cwd=project, check=True, env=own_cache)
    return json.loads((project / "found.json").read_text())


def test_every_table_and_encoder_opens_through_the_copied_conf(held, found):
    assert (found["rows"], found["others"]) == (held["rows"], held["others"])


@pytest.mark.parametrize(
    "model",
    [
        "char_bert",
        "char_bert_contrastive",
        "naive_bayes",
        "fasttext",
        "scool",
        "companydepot",
        "bert",
    ],
)
def test_a_model_of_the_paper_answers_as_it_did(held, found, model):
    assert found["predictions"][f"{model}_model"] == held["predictions"][f"{model}_model"]


@pytest.mark.parametrize("model", ["matcher", "matcher_strings"])
def test_a_migrated_matcher_is_right_as_often(held, found, model):
    before, now = (
        np.equal(answers["predictions"][f"{model}_model"], held["labels"]).sum()
        for answers in (held, found)
    )
    assert now >= before


def test_a_product_classifier_answers_as_it_did(project, held):
    titles, probabilities = held["products"].values()
    found = ProductClassifier.load(project / "shop-model").predict_proba(titles)
    assert found == pytest.approx(np.array(probabilities), abs=1e-5)
