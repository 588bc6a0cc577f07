"""What every baseline must do."""

import sys

import fasttext
import numpy as np
import psutil
import pytest

from wildtext.baselines.bert import BertClassifier, WordBert
from wildtext.baselines.companydepot import CompanyDepot
from wildtext.baselines.fasttext import FastText
from wildtext.baselines.naive_bayes import NaiveBayes
from wildtext.baselines.scool import Scool
from wildtext.baselines.settings import (
    BertSettings,
    CompanyDepotSettings,
    FastTextSettings,
    NaiveBayesSettings,
    ScoolSettings,
)
from wildtext.charbert.settings import Classification
from wildtext.common.errors import WildtextError
from wildtext.common.training.examples import Validation
from wildtext.evaluation.interface import OpenSetModel

AWKWARD = ["", " ", "北京", '"(', "words:* AND -x^9~ [a TO", "__label__0\nx", "word " * 3000]


def fit(name, examples, validation):
    if name == "naive_bayes":
        return NaiveBayes.fit(examples, validation, NaiveBayesSettings())
    if name == "fasttext":
        return FastText.fit(examples, FastTextSettings(epochs=100, learning_rate=0.5, width=16))
    if name == "scool":
        return Scool.fit(examples, validation, ScoolSettings(threshold=[0.01, 1.0]))
    if name == "companydepot":
        settings = CompanyDepotSettings(trees=20, accept_above=[1e9, None])
        return CompanyDepot.fit(examples, validation, settings)
    encoder = WordBert.start(BertSettings(encoder=None, pooling="mean"), examples.texts)
    schedule = {"steps": 40, "batch_size": 12, "learning_rate": 0.003}
    return BertClassifier.fit(encoder, examples, Classification(cosine_scale=10, schedule=schedule))


@pytest.fixture(scope="module", params=["naive_bayes", "fasttext", "scool", "companydepot", "bert"])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(name, examples, validation):
    return fit(name, examples, validation)


def assert_answer_alike(one, other, texts):
    first, second = one.predict(texts), other.predict(texts)
    assert first.labels == second.labels
    np.testing.assert_allclose(first.confidence, second.confidence, rtol=1e-5)


def test_it_names_new_spellings(model):
    texts = ["Optics Dept., Brywick University", "law school of cormouth"]
    assert model.predict(texts).labels == ["id of brywick", "id of cormouth"]


def test_any_string_gets_an_answer_or_none(model, examples):
    answers = model.predict(AWKWARD)
    assert len(answers.labels) == len(answers.confidence) == len(AWKWARD)
    assert set(answers.labels) <= {"", *examples.classes}
    assert not np.isnan(answers.confidence).any()
    assert model.predict([]).labels == []


def test_a_stored_model_answers_alike(model, validation, tmp_path):
    model.save(tmp_path)
    loaded = type(model).load(tmp_path)
    assert_answer_alike(model, loaded, validation.texts)
    assert loaded.description == model.description


def test_the_same_seed_gives_the_same_model(name, model, examples, validation):
    assert_answer_alike(model, fit(name, examples, validation), validation.texts)


def test_methods_with_probabilities_take_the_open_set_tasks(name, model):
    assert isinstance(model, OpenSetModel) == (name not in ("scool", "companydepot"))
    if isinstance(model, OpenSetModel):
        same, other = model.distances(["aldwick univ"] * 2, ["law, aldwick", "corwick univ"])
        assert 0 <= same < other


@pytest.mark.parametrize(("method", "library"), [("fasttext", "fasttext"), ("scool", "tantivy")])
def test_a_missing_library_gives_an_install_hint(method, library, examples, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(WildtextError, match=rf"{library} is not installed.*\[baselines\]"):
        fit(method, examples, None)


def test_fasttext_that_errs_on_validation_is_less_sure_of_the_same_answers(
    examples, validation, tmp_path
):
    model, texts = fit("fasttext", examples, None), validation.texts
    swapped = [*validation.labels[1::-1], *validation.labels[2:]]
    model.calibrated(Validation(texts, swapped)).save(tmp_path)
    before, after = model.predict(texts), FastText.load(tmp_path).predict(texts)
    assert after.labels == before.labels
    assert (after.confidence < before.confidence).all()


def test_fasttexts_training_file_is_closed_before_the_library_opens_it(examples, monkeypatch):
    # Windows refuses to open a temporary file twice.
    train, still_open = fasttext.train_supervised, []

    def look_and_train(path, **options):
        still_open.extend(file for file in psutil.Process().open_files() if file.path == path)
        return train(path, **options)

    monkeypatch.setattr(fasttext, "train_supervised", look_and_train)
    assert fit("fasttext", examples, None).classes and not still_open
