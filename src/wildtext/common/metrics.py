"""The project's one set of metrics. Labels may be strings or integers; results are fractions.

scikit-learn is imported only where it is used, since it takes a second. Accuracy, macro F1 and AUC
do without it: a bootstrap calls each a thousand times, and its checks cost 15 times the sums.
"""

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
    from sklearn import metrics

    return metrics.roc_curve(np.asarray(positive, bool), score, drop_intermediate=False)[:2]


def auc(positive: ArrayLike, score: ArrayLike) -> float:
    """The chance that a positive outscores a negative, with a tie as half. NaN without both."""
    is_positive, scores = np.asarray(positive, bool), np.asarray(score, float)
    positives, negatives = np.sort(scores[is_positive]), np.sort(scores[~is_positive])
    if not (positives.size and negatives.size):
        return np.nan
    beaten = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(beaten.mean() / 2 / negatives.size)


def average_precision(positive: ArrayLike, score: ArrayLike) -> float:
    """The precision at each positive's score, averaged over the positives. NaN without any."""
    from sklearn.metrics import average_precision_score

    is_positive = np.asarray(positive, bool)
    return float(average_precision_score(is_positive, score)) if is_positive.any() else np.nan


def best_threshold(same: ArrayLike, distance: ArrayLike) -> float:
    """The t that makes "the same if distance <= t" most accurate, midway between two pairs."""
    distances, rank = np.unique(np.asarray(distance, float), return_inverse=True)
    gains = np.bincount(rank, np.where(np.asarray(same, bool), 1, -1))
    accepted = int(np.argmax([0, *gains.cumsum()]))
    if accepted in (0, len(distances)):
        return np.inf if accepted else -np.inf
    last_in, first_out = distances[accepted - 1 : accepted + 1]
    middle = (last_in + first_out) / 2
    return float(middle if middle < first_out else last_in)


def jensen_shannon(p: ArrayLike, q: ArrayLike) -> NDArray[np.floating]:
    """The Jensen-Shannon divergence, in nats, between matching rows of probabilities."""
    from scipy.special import rel_entr

    # Twice the terms, and halved after, since half of a tiny probability can underflow to zero.
    left, right = np.asarray(p), np.asarray(q)
    total = left + right
    return np.sum(rel_entr(2 * left, total) + rel_entr(2 * right, total), axis=-1) / 4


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
