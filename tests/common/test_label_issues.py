import numpy as np
import pytest
from scipy.special import softmax

from wildtext.common.label_issues import (
    ClassProbabilities,
    NoiseMatrix,
    find_label_issues,
    posterior,
)


def noisy_set(rate, examples=3000, classes=10):
    random = np.random.default_rng(0)
    true = random.integers(classes, size=examples)
    wrong = random.random(examples) < rate
    labels = (true + wrong * random.integers(1, classes, examples)) % classes
    scores = 6 * np.eye(classes)[true] + random.normal(size=(examples, classes))
    candidates = np.tile(np.arange(classes), (examples, 1))
    return true, labels, ClassProbabilities(candidates, softmax(scores, axis=1))


@pytest.mark.parametrize("rate", [0.03, 0.2])
def test_wrong_labels_are_flagged_and_counted(rate):
    true, labels, predictions = noisy_set(rate)
    found, wrong = find_label_issues(labels, predictions, np.full(3000, 300)), true != labels
    flagged = found.suspicion > 0.5
    assert flagged[wrong].mean() > 0.75
    assert wrong[flagged].mean() > 0.85
    assert (found.rivals[wrong] == true[wrong]).mean() > 0.95
    assert found.suspicion.mean() == pytest.approx(wrong.mean(), rel=0.3)


def test_bayes_rule_by_hand():
    found = posterior(np.array([[0.9, 0.1]]), np.array([[0.2, 0.6]]))
    assert found[0] == pytest.approx([0.75, 0.25])


def test_the_noise_matrix_finds_a_one_way_confusion():
    true = np.repeat([0, 1], 5000)
    labels = np.where(np.arange(10_000) < 1500, 1, true)
    noise = NoiseMatrix(np.tile([0, 1], (10_000, 1)), labels, np.ones(10_000))
    likelihoods = noise.estimate(np.eye(2)[true], rate=0.2, prior_examples=20)
    assert likelihoods[0] == pytest.approx([0.3, 1], abs=0.01)
    assert likelihoods[2000] == pytest.approx([0.7, 0], abs=0.01)


def test_a_class_that_the_model_never_saw_is_not_doubted():
    true, labels, predictions = noisy_set(0.1)
    support = np.where(labels == 3, 0, 300)
    flagged = find_label_issues(labels, predictions, support).suspicion > 0.5
    assert not flagged[labels == 3].any()
    assert flagged[(labels != 3) & (labels != true)].mean() > 0.75


def test_a_model_that_knows_nothing_flags_nothing():
    predictions = ClassProbabilities(np.tile([0, 1], (400, 1)), np.full((400, 2), 0.5))
    assert (
        find_label_issues(np.arange(400) % 2, predictions, np.full(400, 200)).suspicion.max() < 0.2
    )
