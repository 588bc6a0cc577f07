from typing import get_args

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from wildtext.products.catalogue.titles import words
from wildtext.products.data import Products
from wildtext.products.study.noise import similarity
from wildtext.products.study.noise.last_epoch import LastEpochNoise, Reading, log_doubt
from wildtext.products.study.noise.rivals import likeliest_rivals
from wildtext.products.study.noise.similarity import draw_rivals, max_similarities


def test_doubt_by_hand():
    probabilities = np.array([[0.7, 0.2, 0.1], [1.0, 1e-30, 0.0]], dtype=np.float32)
    doubt = np.exp(log_doubt(probabilities, np.array([0, 0]), np.array([1, 1])))
    # (1 − 0.5²)/2; and a gap that rounds to 1 still leaves its doubt.
    assert doubt == pytest.approx([0.375, 2e-30], rel=1e-5, abs=0)


@pytest.mark.parametrize(
    ("reading", "flipped"),
    [
        ("scale_flip", [0.638, 0.162]),  # the doubts are 0.375 and 0.095, so c is 0.8 / 0.47
        ("scale_keep", [0.510, 0.290]),  # 0.625 and 0.905 would stay, so c is 1.53 / 1.2
    ],
)
def test_both_readings_of_last_epoch_noise_by_hand(reading, flipped):
    probabilities = np.repeat([[0.75, 0.25], [0.95, 0.05]], 20_000, axis=0)
    noisy = LastEpochNoise.draw(probabilities, 0, reading).corrupt(np.zeros(40_000, int), 0.4)
    assert noisy.reshape(2, -1).mean(axis=1) == pytest.approx(flipped, abs=0.01)


@pytest.mark.parametrize("sharpness", [1, 8, 80])
@pytest.mark.parametrize("rate", [0, 0.01, 0.2, 0.6, 1])
def test_every_rate_is_reached_however_good_the_model(sharpness, rate):
    random = np.random.default_rng(0)
    true = random.integers(4, size=2000)
    scores = np.exp(random.normal(size=(2000, 4)) + sharpness * np.eye(4)[true])
    probabilities = (scores / scores.sum(axis=1, keepdims=True)).astype(np.float32)
    readings = [LastEpochNoise.draw(probabilities, 0, reading) for reading in get_args(Reading)]
    for noise in *readings, likeliest_rivals(probabilities, true):
        assert np.mean(noise.corrupt(true, rate) != true) == pytest.approx(rate, abs=0.001)


def test_the_rows_with_the_strongest_rivals_take_them():
    probabilities = np.array([[0.6, 0.3, 0.1], [0.1, 0.8, 0.1], [0.5, 0.1, 0.4], [0.7, 0.1, 0.2]])
    true = np.array([0, 1, 2, 0])
    rivals = likeliest_rivals(probabilities, true)
    assert rivals.corrupt(true, 0.5).tolist() == [1, 1, 0, 0]
    assert rivals.corrupt(true, 0.49).tolist() == [0, 1, 0, 0]


def test_maxsim_takes_the_greater_of_the_two_cosines():
    products = Products(("red box", "red box", "blue pen"), np.array([0, 1, 2]), ("a", "b", "c"))
    embeddings = np.array([[1, 0], [0, 1], [0.6, 0.8]])
    assert max_similarities(products, embeddings)[0] == pytest.approx([1, 1, 0.6])
    assert max_similarities(products, None)[0] == pytest.approx([1, 1, 0])


def test_blocks_give_what_the_whole_matrix_gives(products, monkeypatch):
    monkeypatch.setattr(similarity, "BLOCK_CELLS", 70_000)
    tfidf = TfidfVectorizer(analyzer=words).fit_transform(products.titles)
    whole = (tfidf @ tfidf.T).toarray()
    expected = [whole[:, products.labels == label].max(axis=1) for label in range(products.classes)]
    assert np.allclose(max_similarities(products, None), np.transpose(expected), atol=1e-5)


def test_a_rival_is_drawn_by_similarity_and_is_never_the_true_class():
    rivals = draw_rivals(np.tile([1.0, 0.6, 0.2, -0.3], (8000, 1)), np.zeros(8000, int), seed=0)
    shares = np.bincount(rivals.labels, minlength=4) / 8000
    assert shares == pytest.approx([0, 0.75, 0.25, 0], abs=0.015)
    assert set(rivals.scores[rivals.labels == 2]) == {0.2}
