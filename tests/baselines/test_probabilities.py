import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from wildtext.baselines.fasttext import LABEL, FastText
from wildtext.baselines.naive_bayes import NaiveBayes
from wildtext.baselines.settings import FastTextSettings, NaiveBayesSettings
from wildtext.baselines.tuning import tune
from wildtext.charbert import probabilities
from wildtext.common.training.examples import Examples, Validation

NO_VALIDATION = Validation([], [])


def test_naive_bayes_by_hand():
    examples = Examples([("red fox", "a"), ("the red", "a"), ("blue", "b")])
    model = NaiveBayes.fit(examples, NO_VALIDATION, NaiveBayesSettings())
    # "the" is a stop word. a: 2/3 * (2 + 1)/(3 + 3) = 1/3.  b: 1/3 * (0 + 1)/(1 + 3) = 1/12.
    assert model.probabilities(["the red unknown"])[0] == pytest.approx([0.8, 0.2])


@pytest.mark.parametrize("prior", [True, False])
def test_naive_bayes_agrees_with_scikit_learn(examples, validation, prior):
    uneven = Examples(list(examples)[4:])
    settings = NaiveBayesSettings(smoothing=[0.01], class_prior=[prior])
    counter = CountVectorizer(stop_words="english")
    dense = MultinomialNB(alpha=0.01, fit_prior=prior)
    dense.fit(counter.fit_transform(uneven.texts), uneven.labels)
    np.testing.assert_allclose(
        NaiveBayes.fit(uneven, NO_VALIDATION, settings).probabilities(validation.texts),
        dense.predict_proba(counter.transform(validation.texts)),
    )


def test_fasttext_gives_the_librarys_own_probabilities(examples):
    settings = FastTextSettings(
        epochs=50, learning_rate=1, width=8, word_ngrams=2, character_ngrams=(3, 4), buckets=999
    )
    model = FastText.fit(examples, settings)
    (label,), (probability,) = model._model.predict("university of aldwik")
    answer = model.predict(["University of Aldwik"])
    assert answer.labels == [examples.classes[int(label.removeprefix(LABEL))]]
    assert answer.confidence[0] == pytest.approx(probability, abs=1e-4)


def test_blocks_do_not_change_the_answers(examples, validation, monkeypatch):
    model, texts = NaiveBayes.fit(examples, validation, NaiveBayesSettings()), validation.texts
    whole = model.distances(texts, texts[::-1])
    monkeypatch.setattr(probabilities, "BLOCK", 4)
    assert model.predict(texts).labels == validation.labels
    np.testing.assert_allclose(model.distances(texts, texts[::-1]), whole)


def test_tuning_tries_every_combination_and_keeps_the_first_best():
    grid = {"first": ["x", "a"], "second": ["y", "b", "z"], "idle": [1, 2]}
    best = tune(
        "m", grid, lambda first, second, idle: [first, second], Validation(["", ""], [*"ab"])
    )
    assert best == {"first": "a", "second": "b", "idle": 1}
