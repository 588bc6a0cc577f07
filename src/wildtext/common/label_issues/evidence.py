"""What held-out predictions say against each label, and for which rival class.

A label can be wrong in two ways: the example strayed alone, or its whole range was misfiled.
A range vouches for itself, so the second needs predictions that never saw any of it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from wildtext.common.label_issues.borderline import Borderline
from wildtext.common.label_issues.noise import NoiseMatrix
from wildtext.common.label_issues.probabilities import (
    ClassProbabilities,
    Floats,
    Integers,
    count_pairs,
    look_up,
)

_CALIBRATION_SAMPLE = 10_000


@dataclass(frozen=True)
class Context:
    """What is known beside the labels and predictions. All of it may be left out."""

    # Each class's parent, numbered, if the classes form a tree.
    parents: Integers | None = None
    # How many rows each example stands for.
    counts: Floats | None = None
    # How many other examples of each one's class the model knew.
    support: Floats | Integers | None = None
    # The same number for examples of one label that may have been misfiled together.
    ranges: Integers | None = None
    # For the same candidates, from models that saw none of the example's range; and their support.
    range_probabilities: Floats | None = None
    range_support: Floats | Integers | None = None
    # For each class, from 0 to 1: how far more examples would no longer lessen the model's doubt.
    saturation: Floats | None = None


@dataclass(frozen=True)
class Evidence:
    """Named terms of each example's log Bayes factor, for its rival against its label."""

    rivals: Integers
    # That it strayed alone, that its range was misfiled, and that it is wrong in either way.
    alone: dict[str, Floats]
    together: dict[str, Floats]
    either: dict[str, Floats]
    borderline: Borderline | None


def gather_evidence(
    labels: Integers, predictions: ClassProbabilities, context: Context
) -> Evidence:
    """Each label must be among its example's candidates."""
    candidates, examples = predictions.classes, np.arange(len(labels))
    own = candidates == labels[:, None]
    ranges = examples if context.ranges is None else context.ranges
    sizes = np.bincount(ranges)[ranges]
    support = np.bincount(labels)[labels] - 1 if context.support is None else context.support
    range_support = support if context.range_support is None else context.range_support

    noise = NoiseMatrix(candidates, labels, 1 / sizes, context.parents)
    destinations = noise.destinations(predictions.probabilities)
    power = fit_sharpness(predictions, own, destinations)
    alone = together = predictions.sharpened(power)
    if context.range_probabilities is not None:
        together = ClassProbabilities(candidates, context.range_probabilities).sharpened(power)
    pooled = together.pooled(ranges)

    merit = (alone.logs() + pooled.logs()) / 2 + np.log(destinations + 1e-12)
    rival = np.where(own, -np.inf, merit).argmax(axis=1)
    rivals = candidates[examples, rival]

    def contest(found: ClassProbabilities, known: Floats | Integers) -> dict[str, Floats]:
        logs = found.logs()
        # A class whose other examples are doubted too is just hard to learn.
        shares = logs[own] / sizes
        usual = (np.bincount(labels, shares)[labels] - shares) / np.bincount(labels, 1 / sizes)[
            labels
        ]
        return {
            "label": logs[own],
            "label_usual": usual,
            "rival": logs[examples, rival],
            # A model doubts a class that it has hardly seen, which says nothing about the label.
            "label_unknown": logs[own] / (1 + known),
            "support": np.log((known + 1e-9) / (known + 1)),
        }

    of_range = contest(pooled, range_support)
    of_range |= {"range": np.ones(len(labels)), "range_size": np.log(sizes)}
    either = confusion(labels, rivals, together, 1 / sizes)
    either["constant"] = np.ones(len(labels))
    either["destination"] = np.log(destinations[examples, rival] + 1e-12)
    borderline = None
    if context.saturation is not None:
        trust = np.minimum(context.saturation[labels], context.saturation[rivals])
        borderline = Borderline.estimate(labels, alone, trust)
    return Evidence(rivals, contest(alone, support), of_range, either, borderline)


def fit_sharpness(predictions: ClassProbabilities, own: np.ndarray, destinations: Floats) -> float:
    """Temperature scaling on labels of which an unknown share is wrong; the inverse temperature."""
    sample = np.arange(0, len(own), 1 + len(own) // _CALIBRATION_SAMPLE)
    predictions, own, destinations = predictions.take(sample), own[sample], destinations[sample]

    def loss(guess: Floats) -> float:
        probabilities, rate = predictions.sharpened(np.exp(guess[0])).probabilities, expit(guess[1])
        chances = (probabilities * np.where(own, 1 - rate, rate * destinations)).sum(axis=1)
        # A few examples that are all told apart would drive the power up without end.
        return float(guess[0] ** 2 / 2 - np.log(chances + 1e-12).sum(dtype=np.float64))

    # A flat enough model would explain any labels, and leave none looking wrong.
    bounds = [(-0.25, 1.5), (-6, 0)]
    found = minimize(loss, [0.2, -3], method="Nelder-Mead", bounds=bounds, tol=0.02)
    return float(np.exp(found.x[0]))


def confusion(
    labels: Integers, rivals: Integers, predictions: ClassProbabilities, weights: Floats
) -> dict[str, Floats]:
    """How well the model knows the two classes, and how often it takes the rival for the label.

    A pair that is also confused that other way round is hard to tell apart, or overlaps.
    """
    classes, width = int(predictions.classes.max()) + 1, predictions.classes.shape[1]
    shares = predictions.probabilities * weights[:, None]
    taken_for: sparse.csr_matrix = count_pairs(
        np.repeat(labels, width), predictions.classes.ravel(), shares.ravel(), classes
    )
    sizes, agreeing = np.bincount(labels, weights, classes), taken_for.diagonal()
    others_agreeing = agreeing[labels] - weights * predictions.of(labels)
    return {
        "reverse": np.log(look_up(taken_for, rivals, labels) / (sizes[rivals] + 5) + 0.005),
        # A model takes what it does not know for a large class, and mistakes also drift to those.
        "size_ratio": np.log((sizes[labels] + 1) / (sizes[rivals] + 1)).clip(max=1),
        "label_agreement": (others_agreeing + 1) / (sizes[labels] - weights + 2),
    }
