import numpy as np
import pytest
from scipy.special import softmax

from wildtext.common.label_issues import ClassProbabilities, find_label_issues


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
    found, wrong = find_label_issues(labels, predictions), true != labels
    assert found.flagged[wrong].mean() > 0.75
    assert wrong[found.flagged].mean() > 0.9
    assert (found.rivals[wrong] == true[wrong]).mean() > 0.95
    assert found.wrong_share_range[0] < wrong.mean() < found.wrong_share_range[1]
