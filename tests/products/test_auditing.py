import numpy as np
import pytest

from wildtext.products import audit, embeddings
from wildtext.products.auditing.names import NameScale
from wildtext.products.auditing.share import spot_check, wrong_share
from wildtext.products.review.learning import Reranker, group_suspects
from wildtext.products.review.suspects import Suspect, similar_as_cell, similar_in_cell


@pytest.fixture
def rows(products):
    return list(products.titles), [products.categories[label] for label in products.labels]


def test_its_name_gives_away_a_category_that_is_wrong_as_a_whole(rows):
    titles, labels = rows
    cups = [f"{letter * 3} tumbler" for letter in "abcdefghijkl"]
    titles = [f"{title} {label}" for title, label in zip(titles, labels, strict=True)]
    arguments = titles + cups, labels + ["Hard Drives"] * len(cups)
    allowed = [*sorted(set(arguments[1])), "Tumblers"]
    named, blind = (
        audit(*arguments, categories=allowed, encoder=None, use_names=use).suspicion[-12:]
        for use in (True, False)
    )
    assert (named > 2 * blind).all()


def test_names_are_trusted_as_far_as_they_fit_their_products():
    labels, given = np.arange(3), np.eye(3, dtype=bool)
    assert NameScale.fit(np.eye(3), given, labels).trust == 1
    assert NameScale.fit(np.roll(np.eye(3), 1, axis=1), given, labels).trust == 0


def test_a_gap_gets_a_confident_suggestion_or_none(rows):
    titles, labels = rows
    found = audit([*titles, "dome tent", "qzx vvk"], [*labels, None, None], encoder=None)
    assert found.suggested_labels[-2:] == ["Tents", None]
    assert found.suggestion_confidence[-2] > 0.5


@pytest.mark.parametrize(
    ("title", "chosen"),
    [
        ("Steel kettle 1.7l", "ENGLISH"),
        ("Hervidor de acero", "MULTILINGUAL"),
        ("茶", "MULTILINGUAL"),
    ],
)
def test_the_encoder_follows_the_titles_language(monkeypatch, title, chosen):
    monkeypatch.setattr(embeddings, "english_words", lambda: {"steel", "kettle", "de", "茶"})
    assert embeddings.choose_encoder(embeddings.AUTO, [title]) == getattr(embeddings, chosen)


def test_a_spot_check_narrows_the_interval_round_the_true_share():
    suspicion, wrong = np.full(2000, 0.02), np.arange(2000) % 4 == 0
    sample = spot_check(suspicion)
    before, after = wrong_share(suspicion), wrong_share(suspicion, {at: wrong[at] for at in sample})
    assert len(set(sample)) == 100
    assert before.high < 0.15 < after.low < 0.25 < after.high < 0.4


def test_an_answer_bears_on_like_products():
    filed = [
        ("gym shorts", "Bras"),
        ("run shorts", "Bras"),
        ("lace bra", "Bras"),
        ("tent", "Tents"),
    ]
    products = [Suspect("", title, label, "Tops", 0.2, True, [], "") for title, label in filed]
    _, alike, beside, elsewhere = Reranker(products).suspicion({0: True})
    assert alike > beside > elsewhere > 0.2 > Reranker(products).suspicion({0: False})[1]
    assert group_suspects(products) == [0, 0, 0, 3]


def test_brackets_and_bars_in_a_title_survive_the_table():
    similar = [("Table Lamp [Set of 2] | Brass", "Lamps [old]"), ("a\\", "b")]
    assert similar_in_cell(similar_as_cell(similar)) == similar
