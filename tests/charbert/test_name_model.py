"""What every model of the first paper does with raw strings and with its folder."""

import copy
import json
import shutil

import numpy as np
import pandas as pd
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
from wildtext.charbert.classifier import CharBertClassifier
from wildtext.charbert.contrastive import ContrastiveModel
from wildtext.charbert.model import CharBert
from wildtext.charbert.settings import Classification, Contrastive
from wildtext.common.errors import WildtextError
from wildtext.common.training.examples import Validation
from wildtext.corpus.cleaning import CleaningRules
from wildtext.evaluation.interface import OpenSetModel

BRIEF = {"schedule": {"steps": 1, "batch_size": 8}}
NONE = Validation([], [])
FITS = {
    "naive_bayes": lambda examples, _: NaiveBayes.fit(examples, NONE, NaiveBayesSettings()),
    "fasttext": lambda examples, _: FastText.fit(examples, FastTextSettings(width=8)),
    "scool": lambda examples, _: Scool.fit(examples, NONE, ScoolSettings()),
    "companydepot": lambda examples, _: CompanyDepot.fit(
        examples, NONE, CompanyDepotSettings(trees=2)
    ),
    "bert": lambda examples, _: BertClassifier.fit(
        WordBert.start(BertSettings(encoder=None), examples.texts),
        examples,
        Classification(**BRIEF),
    ),
    "char_bert": lambda examples, shape: CharBertClassifier.fit(
        CharBert(shape), examples, Classification(**BRIEF)
    ),
    "contrastive": lambda examples, shape: ContrastiveModel.fit(
        CharBert(shape), examples, Contrastive(**BRIEF)
    ),
}
NO_DIGITS = CleaningRules(alphabet="abcdefghijklmnopqrstuvwxyz")


@pytest.fixture(scope="module", params=FITS)
def model(request, examples, tiny):
    return FITS[request.param](examples, tiny)


def answer(model, text):
    answers = model.predict([text])
    return answers.labels[0], answers.confidence[0]


def as_format_1(folder):
    for path in folder.rglob("manifest.json"):
        manifest = json.loads(path.read_text()) | {"format_version": 1}
        later = ("cleaning", "files", "checksum")
        path.write_text(json.dumps({key: manifest[key] for key in manifest if key not in later}))


@pytest.mark.parametrize("given", ["one string", b"bytes", "", [["a"]], {"text": ["a"]}, None])
def test_anything_but_a_list_of_strings_is_refused(model, given):
    with pytest.raises(WildtextError, match="string"):
        model.predict(given)
    if isinstance(model, OpenSetModel):
        with pytest.raises(WildtextError, match="string"):
            model.distances(["a"], given)


def test_raw_strings_are_cleaned(model):
    raw, clean = "<b>Univ</b>#TAB#Esk&eacute;rby\ud800", "univ eskerby"
    assert answer(model, raw) == answer(model, clean)
    if isinstance(model, OpenSetModel):
        assert model.distances([raw], [clean])[0] == pytest.approx(0, abs=1e-6)


def test_missing_and_empty_strings_get_no_answer(model):
    answers = model.predict(pd.Series([None, np.nan, "", "<br>", "caldwyn university"]))
    assert answers.labels[:4] == [""] * 4 and answers.labels[4]
    assert answers.confidence[:4].max() < answers.confidence[4]


def test_a_stored_model_keeps_its_own_rules(model, tmp_path):
    copy.copy(model).trained_with(NO_DIGITS).save(tmp_path)
    loaded = type(model).load(tmp_path)
    assert answer(loaded, "univ7eskerby") == answer(loaded, "univ eskerby")
    assert answer(model, "univ7eskerby") != answer(model, "univ eskerby")


@pytest.mark.parametrize("checksums", [True, False])
def test_damage_is_reported(model, tmp_path, checksums):
    model.save(tmp_path)
    if not checksums:
        as_format_1(tmp_path)
    largest = max(
        tmp_path.rglob("*.*"), key=lambda p: (p.name != "manifest.json", p.stat().st_size)
    )
    largest.write_bytes(b"")
    with pytest.raises(WildtextError, match="is damaged"):
        type(model).load(tmp_path)


def test_format_1_takes_its_rules_from_the_provenance_or_else_the_defaults(examples, tmp_path):
    def stored(layer, name, used=None, **parameters):
        version = tmp_path / "data" / layer / "real" / name / f"{name} 1"
        (version / name).mkdir(parents=True)
        inputs = {used: {"version": f"{used} 1"}} if used else {}
        recipe = {"inputs": inputs, "parameters": parameters}
        (version / "provenance.json").write_text(json.dumps({"recipe": recipe}))
        return version / name

    stored("02", "cleaned_mentions", engine="local", **{"cleaning.alphabet": NO_DIGITS.alphabet})
    stored("03", "voted", "cleaned_mentions")
    stored("04", "components", "voted")
    stored("05", "partition", "components")
    folder = stored("06", "naive_bayes", "partition")
    FITS["naive_bayes"](examples, None).save(folder)
    as_format_1(folder)
    assert NaiveBayes.load(folder).rules == NO_DIGITS
    assert NaiveBayes.load(shutil.copytree(folder, tmp_path / "moved")).rules == CleaningRules()
