"""Lists of names that are no institutions, without labels."""

import json

import numpy as np
import pytest

from wildtext import Matcher, WildtextError
from wildtext.matcher.similarity import embeddings
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record

LEDGER = {
    "JKL Freight": "J-K-L Freight",
    "PQR Holdings": "P.Q.R. Holdings",
    "TW Joinery": "T & W Joinery",
    "MGB Company": "M-G-B Company",
    "BRIGHTWATER MARINE ENG & SVCS LTD": "Brightwater Marine Engineering & Services Limited",
    "ORLAN BLDG MTRLS & EQPT CORP": "Orlan Building Materials and Equipment Corporation",
    "KESTREL INTL MGMT SYS": "Kestrel International Management Systems",
    "PENNANT MFG & DISTR CO": "Pennant Manufacturing and Distribution Company",
}
OTHERS = ["Brightwater Limited", "Harbour Timber Company", "Lindow Bakery", "Qatar Airways"]
LIST = registry_table(new_record(name, name) for name in [*LEDGER.values(), *OTHERS])


@pytest.fixture(scope="module")
def ledger():
    return Matcher.build(LIST)


def ids(matcher, *texts, **options):
    return [[match.id for match in result.matches] for result in matcher.match(texts, **options)]


def test_initials_and_a_clerks_abbreviations_are_matched(ledger):
    assert ids(ledger, *LEDGER) == [[name] for name in LEDGER.values()]


def test_a_near_miss_is_at_least_a_candidate(ledger):
    [result] = ledger.match(["Qatar Airlines"])
    assert (result.matches + result.candidates)[0].id == "Qatar Airways"


def test_strangers_and_strings_without_words_match_nothing(ledger):
    assert ids(ledger, "Zentrovia Freight", "petty cash", "...", "?") == [[]] * 4


def test_a_stored_list_answers_as_before(ledger, tmp_path):
    ledger.save(tmp_path / "model")
    assert Matcher.load(tmp_path / "model").match(LEDGER) == ledger.match(LEDGER)


class TestWithAnEncoder:
    @pytest.fixture
    def folder(self, monkeypatch, tmp_path):
        """This encoder knows one synonym, and gives every other text a random direction."""

        def embed(texts, *_, **__):
            meanings = (text.replace("the bread shop", "Lindow Bakery") for text in texts)
            rows = [np.random.default_rng(list(m.encode())).normal(size=64) for m in meanings]
            return rows / np.linalg.norm(rows, axis=1, keepdims=True)

        monkeypatch.delenv("WILDTEXT_NO_ENCODER")
        monkeypatch.setattr(embeddings, "embed", embed)
        monkeypatch.setattr(embeddings, "load_encoder", lambda name: None)
        monkeypatch.setattr(embeddings, "_is_installed", lambda: True)
        Matcher.build(LIST).save(tmp_path / "model")
        return tmp_path / "model"

    def test_it_finds_a_name_by_its_meaning(self, folder):
        [result] = Matcher.load(folder).match(["the bread shop"])
        assert (result.matches + result.candidates)[0].id == "Lindow Bakery"

    def test_the_model_says_that_it_needs_one(self, folder, monkeypatch):
        assert "MiniLM" in json.loads((folder / "manifest.json").read_text())["encoder"]
        monkeypatch.setattr(embeddings, "_is_installed", lambda: False)
        with pytest.raises(WildtextError, match="needs the encoder"):
            Matcher.load(folder)
        assert Matcher.build(LIST).encoder is None

    def test_institutions_and_those_who_decline_get_none(self, folder, registry):
        assert Matcher.build(registry).encoder is Matcher.build(LIST, encoder=False).encoder is None
