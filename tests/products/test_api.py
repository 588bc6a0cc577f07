import json

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file, save_file
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import wildtext.products
from wildtext.common.errors import WildtextError
from wildtext.products import ProductClassifier, audit, embeddings


@pytest.fixture
def rows(products):
    return list(products.titles), [products.categories[label] for label in products.labels]


def test_the_declared_names_exist():
    assert all(hasattr(wildtext.products, name) for name in wildtext.products.__all__)


def test_a_wrong_label_comes_first_with_the_right_suggestion(rows):
    titles, labels = rows
    found = audit([*titles, "cotton slim fit polo shirt"], [*labels, "Fridges"], encoder=None)
    assert found.ranking[0] == len(titles)
    assert (found.flagged[-1], found.suggested_labels[-1]) == (True, "Shirts")
    assert found.wrong_share_range[0] < 0.01


def test_copies_do_not_vouch_for_a_title(rows):
    titles, labels = rows
    copies = ["Cotton slim fit polo shirt" + "!" * number for number in range(30)]
    assert audit(titles + copies, labels + ["Fridges"] * 30, encoder=None).flagged[-30:].all()


def test_only_the_odd_copy_is_flagged(rows):
    titles, labels = rows
    copies = ["cotton slim fit polo shirt"] * 6
    found = audit(titles + copies, labels + ["Shirts"] * 5 + ["Shoes"], encoder=None)
    assert found.flagged[-6:].tolist() == [False] * 5 + [True]


def test_rare_classes_are_not_flagged_for_being_rare(products, scramble):
    noisy, _ = scramble(products, 0.1)
    rare = {"oak violin bow": "Music", "puppy kibble": "Pets", "hamster wheel": "Pets"}
    labels = [noisy.categories[label] for label in noisy.labels]
    found = audit([*noisy.titles, *rare], [*labels, *rare.values()], encoder=None)
    assert found.suggested_labels[-3:] == ["Music", "Pets", "Pets"]


def test_a_category_is_the_same_however_it_is_typed(rows):
    titles, labels = rows
    typed = ["shirts", "SHIRTS.", "\uff33hirts"]
    found = audit(titles + ["cotton slim fit polo shirt"] * 3, labels + typed, encoder=None)
    assert found.suggested_labels[-3:] == ["Shirts"] * 3
    assert not found.flagged[-3:].any()


def test_gaps_are_not_judged_but_a_title_gets_a_suggestion(rows):
    titles, labels = rows
    found = audit(
        pd.Series([*titles, "dome tent", "dome tent", None, "--"]),
        pd.Series([*labels, None, "#N/A", "Tents", "Tents"]),
        encoder=None,
    )
    assert found.suggested_labels[-4:] == ["Tents", "Tents", None, None]
    assert not found.suspicion[-4:].any()


@pytest.mark.parametrize("size", [3, 4, 12])
def test_a_tiny_catalogue_is_not_accused_at_random(size):
    titles = [f"{noun} model {n}" for n in range(6) for noun in ("steel kettle", "dome tent")]
    assert not audit(titles[:size], (["a", "b"] * 6)[:size], encoder=None).flagged.any()


@pytest.mark.parametrize(
    ("titles", "labels", "message"),
    [
        (["a", "b"], ["x", "x "], "single class"),
        (["a", "b"], ["x", "y"], "no two products share"),
        (["a", ""], [None, "x"], "no row has both"),
        ([], [], "no row has both"),
        (["a", "b"], ["x"], "2 titles but 1 labels"),
        ("ab", ["x", "y"], "one list or column"),
        (pd.DataFrame({"a": [1], "b": [2]}), ["x"], "one list or column"),
    ],
)
def test_hopeless_input_is_named(titles, labels, message):
    with pytest.raises(WildtextError, match=message):
        audit(titles, labels, encoder=None)


def test_it_behaves_as_a_scikit_learn_classifier(products):
    model = ProductClassifier(encoder=None)
    with pytest.raises(NotFittedError):
        model.predict(["tent"])
    titles, labels = list(products.titles), 10 * products.labels
    assert cross_val_score(model, titles, labels, cv=2).min() > 0.9
    model.fit(pd.DataFrame({"title": titles}), labels)
    probabilities = model.predict_proba(titles)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert (model.classes_[probabilities.argmax(axis=1)] == model.predict(titles)).all()
    assert np.array_equal(clone(model).fit(titles, labels).predict_proba(titles), probabilities)
    assert model.predict([]).shape == (0,)


@pytest.mark.parametrize("with_encoder", [False, True])
def test_a_saved_model_answers_the_same(rows, tmp_path, encoder, with_encoder):
    model = ProductClassifier(encoder=encoder if with_encoder else None).fit(*rows)
    model.save(tmp_path / "model")
    loaded = ProductClassifier.load(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(rows[0]), model.predict_proba(rows[0]))
    assert loaded.predict(["dome tent"]).tolist() == ["Tents"]
    assert loaded.get_params() == model.get_params()


def test_a_damaged_or_newer_model_is_refused(rows, tmp_path):
    ProductClassifier(encoder=None).fit(*rows).save(tmp_path)
    file, manifest = tmp_path / "model.safetensors", tmp_path / "manifest.json"
    arrays = load_file(file)
    save_file(arrays | {"offsets_0": arrays["offsets_0"] + 10**9}, file)
    with pytest.raises(WildtextError, match="damaged"):
        ProductClassifier.load(tmp_path)
    file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(WildtextError, match="damaged"):
        ProductClassifier.load(tmp_path)
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 3}))
    with pytest.raises(WildtextError, match="upgrade"):
        ProductClassifier.load(tmp_path)


def test_the_classifier_does_not_repeat_a_flagged_mistake():
    brands = [
        "Avon",
        "Birch",
        "Cedar",
        "Dune",
        "Elm",
        "Fjord",
        "Glen",
        "Heath",
        "Isle",
        "Juniper",
        "Kiln",
        "Loch",
    ]
    goods = {
        "Kettles": ["electric kettle 1.7l", "stovetop kettle steel", "travel kettle"],
        "Lamps": ["desk lamp led", "floor lamp brass", "bedside lamp"],
        "Socks": ["wool socks 3 pairs", "ankle socks cotton", "hiking socks"],
    }
    rows = [(f"{b} {good}", label) for label, own in goods.items() for good in own for b in brands]
    titles, labels = [title for title, _ in rows], ["Socks"] + [label for _, label in rows[1:]]
    assert audit(titles, labels, encoder=None).flagged.nonzero()[0].tolist() == [0]
    assert ProductClassifier(encoder=None).fit(titles, labels).predict(titles[:1]) == ["Kettles"]


def test_a_changed_encoder_is_refused(rows, tmp_path, encoder, monkeypatch):
    ProductClassifier(encoder=encoder).fit(*rows).save(tmp_path)
    other = embeddings.load_encoder(encoder)
    other.encode = lambda texts, encode=other.encode, **_: encode(texts)[:, ::-1]
    monkeypatch.setattr(embeddings, "load_encoder", lambda name: other)
    with pytest.raises(WildtextError, match="has changed since"):
        ProductClassifier.load(tmp_path).predict(["dome tent"])


@pytest.mark.parametrize("column", ["brand", "also"])
def test_other_columns_tell_what_titles_cannot(tmp_path, column):
    titles = [f"model {number}" for number in range(120)]
    labels, hints = ["Tea", "Soap", "Rice"] * 40, ["Leafy", "Sudsy", "Grainy"] * 40

    def given(values):
        return {column: values if column == "brand" else [values]}

    ProductClassifier(encoder=None).fit(titles, labels, **given(hints)).save(tmp_path)
    found = ProductClassifier.load(tmp_path).predict(["model x"] * 3, **given(hints[:3]))
    assert found.tolist() == labels[:3]
