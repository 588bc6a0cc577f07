import numpy as np
import pytest
from scipy import sparse

from wildtext.products.auditing.judgement import Judgement
from wildtext.products.catalogue.taxonomy import Taxonomy
from wildtext.products.data import Products
from wildtext.products.embeddings import embedder
from wildtext.products.features import BUCKETS
from wildtext.products.robust import linear, shortlist, views
from wildtext.products.robust.details import Details
from wildtext.products.robust.examples import Examples
from wildtext.products.robust.folds import Folds
from wildtext.products.robust.linear import Linear
from wildtext.products.robust.names import NO_CLASS, class_named, mentions, overruling
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.training import RobustTraining
from wildtext.products.study.classifiers.ngram import NgramClassifier
from wildtext.products.study.classifiers.settings import NgramSettings
from wildtext.products.study.methods.base import Base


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


def examples_of(titles, labels, brands=None):
    products = Products(tuple(titles), np.array(labels), ("a", "b"))
    return Examples.prepare(products, [Details(b) for b in brands or [""] * len(titles)], True)


def test_copies_share_a_fold_and_a_hundred_count_as_ten():
    examples = examples_of(["Red kettle"] * 99 + ["red kettle!", "tent"], [0] * 99 + [1, 1])
    many, odd, tent = examples.of_row[-3:]
    for make in Folds.by_variant, Folds.by_product_line:
        held_out = make(examples).deal(4, np.random.default_rng(0))
        assert held_out[many] == held_out[odd] != held_out[tent]
    assert examples.weights[[many, odd]] / examples.weights[tent] == pytest.approx([9.9, 0.1])


@pytest.mark.parametrize("brand", ["", "Our Own Brand"])
def test_a_product_line_is_held_out_together_but_a_whole_kind_is_not(brand):
    titles = [f"camiseta {word}" for word in ["ab", "cd", "ef", "gh", "ij", "kl", "mn", "op"]]
    titles += [
        "Tesk polo",
        "Tesk top",
        *(f"{word} bota" for word in ["qr", "st", "uv", "wx", "yz", "za"]),
    ]
    examples = examples_of(titles, [0] * 10 + [1] * 6, [brand] * 16)
    groups = Folds.by_product_line(examples).groups[examples.of_row]
    assert len(set(groups[:8])) == 8
    assert groups[8] == groups[9]


def test_details_are_read_without_their_markup():
    details = Details("ACME  Ltd.", ("<style>p {color: red}</style><p>Warm&nbsp;wool</p>", "a,b"))
    assert (details.maker, details.words()) == ("acme ltd", ["warm", "wool", "a", "b"])


def test_mentions_take_the_longest_name_in_either_number():
    categories = ["Home > Fridges", "Fridge Freezers", "12_Batteries & Watches", "TVs", "Glasses"]
    titles = ["Fridge-freezer", "fridge", "watch battery", "home tv glass", "freezer"]
    assert mentions(titles, categories) == [{1}, {0}, {2}, {3, 4}, set()]


def named_classes(titles, labels, categories):
    return overruling(class_named(titles, labels, categories), labels, len(categories))


def test_names_overrule_a_swap_but_not_an_accessory():
    titles = ["tall fridge"] * 20 + ["chest freezer"] * 20
    swapped = np.array([1] * 15 + [0] * 20 + [1] * 5)
    assert named_classes(titles, swapped, ["Fridges", "Freezers"]).tolist() == [0] * 20 + [1] * 20
    titles = ["thin laptop"] * 20 + ["laptop sleeve"] * 20 + ["laptop bag", "canvas bag"] * 10
    named = named_classes(titles, np.array([0] * 20 + [1] * 40), ["Laptops", "Bags"])
    assert (named[20:] == NO_CLASS).all()


def judged(products, embed=None, **settings):
    training = RobustTraining(products, embed, RobustSettings(**settings), seed=0)
    return Judgement.of(training, Taxonomy.of_names(products.categories), embed)


@pytest.mark.parametrize("with_encoder", [False, True])
def test_robust_beats_base_and_estimates_the_rate(
    products, unseen, scramble, encoder, with_encoder
):
    noisy, wrong = scramble(products, 0.35)
    embed = embedder(encoder if with_encoder else None, plain=False)
    found = judged(noisy, embed)
    model = found.classifier
    base = Base().train(NgramClassifier(NgramSettings()), noisy, 0)(unseen.titles).argmax(axis=1)
    accuracy = np.mean(model.predict(unseen.titles, embed).best() == unseen.labels)
    assert accuracy > max(np.mean(base == unseen.labels), 0.94)
    assert found.wrong_share.low < wrong.mean() < found.wrong_share.high
    rivals = found.evidence.rivals.classes[found.training.examples.of_row]
    assert np.mean(rivals[wrong] == products.labels[wrong]) > 0.85


def test_a_bare_model_number_is_placed_by_the_titles_that_spell_it_out(scramble):
    random, kinds = np.random.default_rng(0), ("fridge freezer", "washing machine", "dishwasher")
    codes = ["".join(code) for code in random.choice(list("bcdfgkmnpx2345789"), (900, 7))]
    labels = np.arange(len(codes)) % len(kinds)
    titles = [f"{code} {kinds[kind]}" for code, kind in zip(codes, labels, strict=True)]
    noisy, _ = scramble(Products(tuple(titles), labels, ("a", "b", "c")), 0.2)

    def accuracy(**settings):
        return np.mean(judged(noisy, **settings).classifier.predict(codes, None).best() == labels)

    assert accuracy() > max(accuracy(rare_ngram_weight=0), 0.95)


def test_many_classes_are_judged_on_a_shortlist(scramble, monkeypatch):
    monkeypatch.setattr(linear, "MAX_WEIGHTS", 2**17)
    monkeypatch.setattr(shortlist, "_BLOCK_CELLS", 2**16)
    random, classes = np.random.default_rng(0), 450
    labels = np.repeat(np.arange(classes), 12)
    nouns = ["".join(word) for word in random.choice(list("abcdefghijklmnop"), (classes, 5))]
    titles = tuple(f"{nouns[label]} {random.integers(99)}" for label in labels)
    noisy, wrong = scramble(Products(titles, labels, tuple(map(str, range(classes)))), 0.05)
    found = judged(noisy, audit_rounds=1, rounds=1)
    model, suspicion = found.classifier, found.suspicion[found.training.examples.of_row]
    assert model.predict(nouns, None).classes.shape == (classes, shortlist.CANDIDATES)
    assert wrong[np.argsort(-suspicion)[: wrong.sum()]].mean() > 0.9
    assert np.mean(model.predict(nouns, None).best() == np.arange(classes)) > 0.95


def test_a_huge_catalogue_is_learnt_from_its_words_alone(products, unseen, monkeypatch):
    monkeypatch.setattr(views, "_ENOUGH_FOR_WORDS", 100)
    model = judged(products, rounds=1).classifier
    assert model.views.ngrams.buckets.max() < BUCKETS
    assert np.mean(model.predict(unseen.titles, None).best() == unseen.labels) > 0.95
