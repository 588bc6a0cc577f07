import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon
from sklearn import metrics as reference

from wildtext.common import metrics

labelled = st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abcde")), min_size=1)
scored = st.lists(st.tuples(st.booleans(), st.integers(0, 6))).map(
    lambda rows: [*rows, (True, 3), (False, 2)]
)


def test_macro_f1_by_hand():
    # a: precision 1, recall 1/2. b: precision 1/2, recall 1/2. c is never true.
    assert metrics.macro_f1(list("aabb"), list("abbc")) == pytest.approx((2 / 3 + 1 / 2) / 2)
    assert metrics.accuracy(list("aabb"), list("abbc")) == 0.5


@given(labelled)
def test_macro_f1_agrees_with_scikit_learn(rows):
    truth, predicted = zip(*rows, strict=True)
    expected = reference.f1_score(truth, predicted, labels=sorted(set(truth)), average="macro")
    assert metrics.macro_f1(truth, predicted) == pytest.approx(expected)


@given(scored)
def test_ranking_metrics_agree_with_scikit_learn_under_ties(rows):
    columns = list(zip(*rows, strict=True))
    assert metrics.auc(*columns) == pytest.approx(reference.roc_auc_score(*columns))
    expected = reference.average_precision_score(*columns)
    assert metrics.average_precision(*columns) == pytest.approx(expected)


@given(scored)
def test_no_threshold_beats_the_best(rows):
    same, distance = map(np.array, zip(*rows, strict=True))
    best = metrics.accuracy(same, distance <= metrics.best_threshold(same, distance))
    assert best == max(metrics.accuracy(same, distance <= other) for other in range(-1, 7))


def test_the_threshold_lies_midway():
    assert metrics.best_threshold([True, True, False], [0.1, 0.2, 0.6]) == pytest.approx(0.4)


def test_jensen_shannon():
    p, q = [[1.0, 0.0], [0.5, 0.5], [0.2, 0.8]], [[0.0, 1.0], [0.5, 0.5], [0.7, 0.3]]
    expected = [np.log(2), 0.0, jensenshannon(p[2], q[2]) ** 2]
    assert metrics.jensen_shannon(p, q) == pytest.approx(expected)


def test_nothing_to_measure_is_nan():
    values = [
        metrics.accuracy([], []),
        metrics.macro_f1([], []),
        metrics.auc([], []),
        metrics.auc([True], [1]),
        metrics.average_precision([False], [1]),
        *metrics.bootstrap_interval(metrics.accuracy, [], []),
    ]
    assert np.isnan(values).all()


def test_the_interval_of_accuracy_is_the_binomial_one():
    low, high = metrics.bootstrap_interval(metrics.accuracy, np.ones(400), np.arange(400) < 320)
    margin = 1.96 * np.sqrt(0.8 * 0.2 / 400)
    assert (low, high) == pytest.approx((0.8 - margin, 0.8 + margin), abs=0.005)


def test_the_interval_of_macro_f1_holds_its_value_with_one_row_a_class():
    truth = np.arange(2000)
    predicted = truth - truth % 2
    low, high = metrics.bootstrap_interval(metrics.macro_f1, truth, predicted, resamples=100)
    assert low < metrics.macro_f1(truth, predicted) < high
