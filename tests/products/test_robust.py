import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from wildtext.products.data import Products
from wildtext.products.embeddings import embedder
from wildtext.products.robust import linear, shortlist
from wildtext.products.robust.channel import Channel, posterior
from wildtext.products.robust.lessons import Lessons
from wildtext.products.robust.linear import Linear
from wildtext.products.robust.names import NO_CLASS, mentions, named_classes
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.training import train_robust
from wildtext.products.robust.verdicts import calibrate
from wildtext.products.study.classifiers.ngram import NgramClassifier
from wildtext.products.study.classifiers.settings import NgramSettings
from wildtext.products.study.methods.base import train_base


def test_bayes_rule_by_hand():
    assert posterior(np.array([[0.9, 0.1]]), np.array([[0.2, 0.6]]))[0] == pytest.approx(
        [0.75, 0.25]
    )


def test_the_channel_finds_a_one_way_confusion():
    true = np.repeat([0, 1], 5000)
    labels = np.where(np.arange(10_000) < 1500, 1, true)
    channel = Channel(np.tile([0, 1], (10_000, 1)), labels, np.ones(10_000))
    likelihoods = channel.estimate(np.eye(2)[true], rate=0.2)
    assert likelihoods[0] == pytest.approx([0.3, 1], abs=0.01)
    assert likelihoods[2000] == pytest.approx([0.7, 0], abs=0.01)


@pytest.mark.parametrize("candidates", [[0, 1, 2], [0, 2, 4]])
def test_one_step_by_hand_leaves_the_held_out_fold_alone(candidates):
    model = Linear.zeros(features=2, classes=5, folds=2)
    features = sparse.csr_matrix(np.array([[0, 2]], dtype=np.float32))
    classes, zero = np.array([candidates], dtype=np.int32), np.zeros(1, dtype=np.int64)
    model.learn(features, classes, np.array([[0.8, 0.1, 0.1]]), np.ones(1), zero, zero)
    # Step 1 times (posterior − 1/3), times the feature twice over.
    expected = 4 * (np.array([0.8, 0.1, 0.1]) - 1 / 3)
    assert model.scores(features, classes, zero + 1)[0] == pytest.approx(expected, abs=1e-5)
    assert not model.scores(features, classes, zero).any()


def test_copies_share_a_fold_and_a_hundred_count_as_ten():
    titles = ("Red kettle",) * 99 + ("red kettle!", "tent")
    products = Products(titles, np.array([0] * 99 + [1, 1]), ("a", "b"))
    lessons = Lessons.prepare(products, 4, True, np.random.default_rng(0))
    many, odd, tent = lessons.of_row[-3:]
    assert lessons.held_out[many] == lessons.held_out[odd]
    assert lessons.weights[[many, odd]] / lessons.weights[tent] == pytest.approx([9.9, 0.1])
    assert lessons.agreement[[many, odd]] == pytest.approx([1, 1 / 99])


def test_mentions_take_the_longest_name_in_either_number():
    categories = ["Home > Fridges", "Fridge Freezers", "12_Batteries & Watches", "TVs", "Glasses"]
    titles = ["Fridge-freezer", "fridge", "watch battery", "home tv glass", "freezer"]
    assert mentions(titles, categories) == [{1}, {0}, {2}, {3, 4}, set()]


def test_names_overrule_a_swap_but_not_an_accessory():
    titles = ["tall fridge"] * 20 + ["chest freezer"] * 20
    swapped = np.array([1] * 15 + [0] * 20 + [1] * 5)
    assert named_classes(titles, swapped, ["Fridges", "Freezers"]).tolist() == [0] * 20 + [1] * 20
    titles = ["thin laptop"] * 20 + ["laptop sleeve"] * 20 + ["laptop bag", "canvas bag"] * 10
    named = named_classes(titles, np.array([0] * 20 + [1] * 40), ["Laptops", "Bags"])
    assert (named[20:] == NO_CLASS).all()


def test_calibration_keeps_the_order_and_sets_the_mean():
    suspicion = calibrate(np.array([-3.0, 4.0, 0.0]), share=0.25)
    assert suspicion.mean() == pytest.approx(0.25)
    assert suspicion.argsort().tolist() == [0, 2, 1]


@pytest.mark.parametrize("with_encoder", [False, True])
def test_robust_beats_base_and_estimates_the_rate(
    products, unseen, scramble, encoder, with_encoder
):
    noisy, wrong = scramble(products, 0.35)
    embed = embedder(encoder if with_encoder else None)
    model, verdicts = train_robust(noisy, embed, RobustSettings(), seed=0)
    base = train_base(NgramClassifier(NgramSettings()), noisy, 0)(unseen.titles).argmax(axis=1)
    accuracy = np.mean(model.predict(unseen.titles, embed).best() == unseen.labels)
    assert accuracy > max(np.mean(base == unseen.labels), 0.94)
    assert verdicts.suspicion.mean() == pytest.approx(wrong.mean(), abs=0.05)
    assert np.mean(verdicts.rivals[wrong] == products.labels[wrong]) > 0.85


def test_many_classes_need_no_matrix_of_rows_by_classes(scramble, monkeypatch):
    monkeypatch.setattr(linear, "MAX_WEIGHTS", 2**19)
    monkeypatch.setattr(shortlist, "_BLOCK_CELLS", 2**18)
    random, classes = np.random.default_rng(0), 2000
    labels = np.repeat(np.arange(classes), 12)
    nouns = ["".join(word) for word in random.choice(list("abcdefghijklmnop"), (classes, 5))]
    titles = tuple(f"{nouns[label]} {random.integers(99)}" for label in labels)
    noisy, wrong = scramble(Products(titles, labels, tuple(map(str, range(classes)))), 0.05)
    settings = RobustSettings(rounds=1)
    train_robust(noisy.take(labels < 60), None, settings, seed=0)  # Compiling is not counted.
    tracemalloc.start()
    model, verdicts = train_robust(noisy, None, settings, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(labels) * classes
    assert wrong[np.argsort(-verdicts.suspicion)[: wrong.sum()]].mean() > 0.9
    assert np.mean(model.predict(nouns, None).best() == np.arange(classes)) > 0.95
