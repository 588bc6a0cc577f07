"""From held-out predictions to a suspicion and a suggestion for each example.

A label can be wrong in two ways: the example strayed alone, or its whole range was misfiled.
Each gives a Bayes factor for each rival class, and their sum is the evidence against the label.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from wildtext.common.label_issues.noise import NoiseMatrix
from wildtext.common.label_issues.probabilities import (
    LEAST,
    ClassProbabilities,
    Floats,
    Integers,
    count_pairs,
    look_up,
)
from wildtext.common.label_issues.wrong_share import calibrate, share_range

FLAG_ABOVE = 0.5


@dataclass(frozen=True)
class Context:
    """What is known beside the labels and predictions. All of it may be left out."""

    # Each class's parent, numbered, if the classes form a tree.
    parents: Integers | None = None
    # The same for examples that may be misfiled together. They share a label and were held out
    # together.
    ranges: Integers | None = None
    # Who made or filed each example, numbered; -1 where that is unknown.
    sources: Integers | None = None
    # How many rows each example stands for.
    counts: Floats | None = None
    # How many examples of each one's class the model knew. Else those outside its range.
    support: Floats | None = None
    # The log of any other Bayes factor for each candidate against the label.
    other_evidence: Floats | None = None


@dataclass(frozen=True)
class LabelIssues:
    # The chance that each label is wrong. Its mean is `wrong_share`.
    suspicion: Floats
    # The likeliest class other than the label.
    rivals: Integers
    wrong_share: float
    wrong_share_range: tuple[float, float]

    @property
    def flagged(self) -> np.ndarray:
        return self.suspicion > FLAG_ABOVE


@dataclass(frozen=True)
class Weights:
    """The terms of a log Bayes factor."""

    constant: float = -2.5
    rival: float = 1.0
    # Under 1, since a model is often sure that a right label is wrong.
    own: float = 0.9
    # A pair that is also confused the other way is hard to tell apart, or overlaps.
    reverse_confusion: float = 0.3
    class_agreement: float = 2.0
    # The examples of a range are not independent, so n of them count as n to this power.
    range_power: float = 0.25
    range_constant: float = 0.0
    source: float = 0.6


WEIGHTS = Weights()


def find_label_issues(
    labels: Integers,
    predictions: ClassProbabilities,
    context: Context | None = None,
    weights: Weights = WEIGHTS,
) -> LabelIssues:
    """`predictions` come from models that saw neither the example nor its copies or range."""
    context = context or Context()
    predictions = predictions.including(labels)
    factors = log_bayes_factors(labels, predictions, context, weights)
    counts = np.ones(len(labels)) if context.counts is None else context.counts
    suspicion = calibrate(logsumexp(factors, axis=1))
    share = float(np.average(suspicion, weights=counts))
    rivals = ClassProbabilities(predictions.classes, factors).best()
    return LabelIssues(suspicion, rivals, share, share_range(suspicion, counts))


def log_bayes_factors(
    labels: Integers, predictions: ClassProbabilities, context: Context, weights: Weights
) -> Floats:
    """How much better each candidate explains the example than its label does."""
    candidates, examples = predictions.classes, np.arange(len(labels))
    own = candidates == labels[:, None]
    ranges = examples if context.ranges is None else context.ranges
    sizes = np.bincount(ranges)[ranges]

    def from_text(found: ClassProbabilities) -> Floats:
        logs = np.log(np.maximum(found.probabilities, LEAST))
        return weights.rival * logs - weights.own * logs[own][:, None]

    alone = from_text(predictions)
    if context.sources is not None:
        alone += weights.source * source_evidence(labels, candidates, context.sources)
    members = sparse.csr_matrix((1 / sizes, (ranges, examples)), dtype=np.float32)
    together = from_text(predictions.pooled(members, ranges))
    together *= (sizes**weights.range_power)[:, None]
    factors = np.logaddexp(alone, together + weights.range_constant)

    noise = NoiseMatrix(candidates, labels, 1 / sizes, context.parents)
    factors += np.log(noise.destinations(predictions.probabilities) + 1e-12)
    reverse, agreement = confusion(labels, predictions, 1 / sizes)
    factors -= weights.reverse_confusion * np.log(reverse)
    support = np.bincount(labels)[labels] - sizes if context.support is None else context.support
    known = np.log((support + 1e-9) / (support + 3))
    factors += (weights.constant + weights.class_agreement * agreement + known)[:, None]
    if context.other_evidence is not None:
        factors += context.other_evidence
    return np.where(own, -np.inf, factors)


def confusion(
    labels: Integers, predictions: ClassProbabilities, weights: Floats
) -> tuple[Floats, Floats]:
    """The share of each candidate's examples that are taken for the label's class, and the share
    of the label's other examples that the model agrees with."""
    classes, best = int(predictions.classes.max()) + 1, predictions.best()
    taken_for = count_pairs(best, labels, weights, (classes, classes))
    sizes = np.bincount(labels, weights, classes)
    reverse = look_up(taken_for, labels, predictions.classes)
    agreeing = taken_for.diagonal()[labels] - weights * (best == labels)
    return (
        (reverse + 1) / (sizes[predictions.classes] + 50),
        (agreeing + 1) / (sizes[labels] - weights + 2),
    )


def source_evidence(labels: Integers, candidates: Integers, sources: Integers) -> Floats:
    """log P(source | candidate) / P(source | label), from the source's other examples."""
    known, classes = sources >= 0, int(candidates.max()) + 1
    sources = sources + 1
    own = candidates == labels[:, None]
    table = count_pairs(sources, labels, np.ones(len(labels)), (int(sources.max()) + 1, classes))
    share = (np.bincount(sources) / len(sources))[sources, None]
    sizes = np.bincount(labels, minlength=classes)[candidates] - own
    logs = np.log((look_up(table, sources, candidates) - own + 0.1) / (sizes + 0.1 / share))
    return (logs - logs[own][:, None]) * known[:, None]
