"""The project's one set of metrics. Labels may be strings or integers; results are fractions."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray


def accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    right = np.asarray(truth) == np.asarray(predicted)
    return float(right.mean()) if right.size else np.nan


def macro_f1(truth: ArrayLike, predicted: ArrayLike) -> float:
    """The mean F1 of the classes in `truth`. A class that is only predicted is not averaged."""
    true_codes, predicted_codes = encode(truth, predicted)
    if not true_codes.size:
        return np.nan
    size = max(true_codes.max(), predicted_codes.max()) + 1
    support = np.bincount(true_codes, minlength=size)
    chosen = np.bincount(predicted_codes, minlength=size)
    hits = np.bincount(true_codes[true_codes == predicted_codes], minlength=size)
    present = support > 0
    return float(np.mean(2 * hits[present] / (support + chosen)[present]))


def encode(truth: ArrayLike, predicted: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Number both arrays' labels alike, which also makes resampling them cheap."""
    true_labels = np.asarray(truth)
    _, codes = np.unique(np.concatenate([true_labels, np.asarray(predicted)]), return_inverse=True)
    return codes[: len(true_labels)], codes[len(true_labels) :]


def roc_curve(positive: ArrayLike, score: ArrayLike) -> tuple[NDArray, NDArray]:
    """False and true positive rates from (0, 0) to (1, 1), where positives score higher."""
    _, positives, negatives = _counts_from_the_top(positive, score)
    with np.errstate(invalid="ignore"):
        return negatives / negatives[-1], positives / positives[-1]


def auc(positive: ArrayLike, score: ArrayLike) -> float:
    """The chance that a positive outscores a negative, with a tie as half. NaN without both."""
    false_rate, true_rate = roc_curve(positive, score)
    return float(np.trapezoid(true_rate, false_rate)) if len(true_rate) > 1 else np.nan


def average_precision(positive: ArrayLike, score: ArrayLike) -> float:
    """The precision at each positive's score, averaged over the positives. NaN without any."""
    _, positives, negatives = _counts_from_the_top(positive, score)
    if not positives[-1]:
        return np.nan
    precision = positives[1:] / (positives + negatives)[1:]
    return float(np.diff(positives) @ precision / positives[-1])


def best_threshold(same: ArrayLike, distance: ArrayLike) -> float:
    """The t that makes "the same if distance <= t" most accurate, midway between two pairs."""
    scores, positives, negatives = _counts_from_the_top(same, -np.asarray(distance, dtype=float))
    accepted = int(np.argmax(positives - negatives))
    if accepted == 0:
        return -np.inf
    if accepted == len(scores):
        return np.inf
    last_in, first_out = -scores[accepted - 1], -scores[accepted]
    middle = (last_in + first_out) / 2
    return float(middle if middle < first_out else last_in)


def jensen_shannon(p: ArrayLike, q: ArrayLike) -> NDArray[np.floating]:
    """The Jensen-Shannon divergence, in nats, between matching rows of probabilities."""
    left, right = np.asarray(p), np.asarray(q)
    middle = (left + right) / 2
    return (_kullback_leibler(left, middle) + _kullback_leibler(right, middle)) / 2


def bootstrap_interval(
    metric: Callable[..., float], *arrays: ArrayLike, resamples: int = 1000, seed: int = 0
) -> tuple[float, float]:
    """The 95% interval of `metric(*arrays)`, from resampling the arrays' rows together.

    The percentiles are shifted by the resamples' bias. Without that, macro F1 over classes of
    one or two rows gets an interval that misses its own value, since a resample drops classes.
    """
    columns = [np.asarray(array) for array in arrays]
    value = metric(*columns)
    if np.isnan(value):
        return np.nan, np.nan
    random, size = np.random.default_rng(seed), len(columns[0])
    draws = (random.integers(size, size=size) for _ in range(resamples))
    values = np.array([metric(*(column[rows] for column in columns)) for rows in draws])
    low, middle, high = np.nanpercentile(values, [2.5, 50, 97.5])
    return float(max(value + low - middle, 0.0)), float(min(value + high - middle, 1.0))


def _counts_from_the_top(positive: ArrayLike, score: ArrayLike) -> tuple[NDArray, NDArray, NDArray]:
    """Distinct scores, falling, and how many positives and negatives reach each, after a 0."""
    is_positive = np.asarray(positive, dtype=bool)
    negated, rank = np.unique(-np.asarray(score, dtype=float), return_inverse=True)
    positives, negatives = (
        np.concatenate([[0], np.bincount(rank[rows], minlength=len(negated)).cumsum()])
        for rows in (is_positive, ~is_positive)
    )
    return -negated, positives, negatives


def _kullback_leibler(p: NDArray, q: NDArray) -> NDArray:
    # q can underflow to zero beside a tiny p, whose term is as good as zero too.
    ratio = np.divide(p, q, out=np.ones_like(q), where=(p > 0) & (q > 0))
    return np.sum(p * np.log(ratio), axis=-1)
