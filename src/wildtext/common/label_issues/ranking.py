"""From evidence to the chance that each label is wrong, and the share of labels that are."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from wildtext.common.label_issues.evidence import Context, Evidence, gather_evidence
from wildtext.common.label_issues.probabilities import ClassProbabilities, Floats, Integers

FLAG_ABOVE = 0.5

# Fitted by benchmarks/audit_weights.py to mistakes planted in Instacart's catalogue.
WEIGHTS = {
    "label": -0.62,
    "label_usual": 0.05,
    "rival": 0.83,
    "label_unknown": -0.08,
    "support": 1.0,
    "range": 0.86,
    "range_size": 0.35,
    "reverse": -0.39,
    "size_ratio": 0.28,
    "label_agreement": 1.61,
    "constant": -1.46,
    "destination": 1.0,
}

# A small set is taken to be like most: 1 wrong label in 20.
_PRIOR_WRONG, _PRIOR_EXAMPLES = 1, 20
# Real mistakes are fainter than planted ones, so a few of them would fit a share of nearly none.
_LEAST_SHARE = 0.004
# On planted mistakes, the share is too high by up to this part of it.
_OVERSTATED, _TOP_TO_BOTTOM = 0.35, 1.95


@dataclass(frozen=True)
class LabelIssues:
    # The chance that each label is wrong. Its mean is `wrong_share`.
    suspicion: Floats
    # The likeliest class other than the label.
    rivals: Integers
    wrong_share: float
    wrong_share_range: tuple[float, float]

    @classmethod
    def weigh(
        cls,
        evidence: Evidence,
        counts: Floats | Integers | None = None,
        other_evidence: Floats | float = 0,
        weights: dict[str, float] = WEIGHTS,
    ) -> Self:
        """`other_evidence` is the log of any further Bayes factor against each label."""
        factors = log_bayes_factors(evidence, weights) + other_evidence
        suspicion = evident = calibrate(factors, most=largest_share(evidence))
        if evidence.borderline:
            suspicion = evident + (1 - evident) * evidence.borderline.chances(other_evidence)
        share = float(np.average(suspicion, weights=counts))
        # A model hides some of the borderline mistakes by learning them, so their count is a floor.
        low = share - _OVERSTATED * float(np.average(evident, weights=counts))
        return cls(suspicion, evidence.rivals, share, _widened(low, share, suspicion))

    @property
    def flagged(self) -> np.ndarray:
        return self.suspicion > FLAG_ABOVE


def find_label_issues(
    labels: Integers,
    predictions: ClassProbabilities,
    context: Context | None = None,
    weights: dict[str, float] = WEIGHTS,
) -> LabelIssues:
    """`predictions` come from models that saw neither the example nor its copies."""
    context = context or Context()
    evidence = gather_evidence(labels, predictions.including(labels), context)
    return LabelIssues.weigh(evidence, context.counts, weights=weights)


def log_bayes_factors(evidence: Evidence, weights: dict[str, float]) -> Floats:
    """Either way of being wrong will do, so their factors add."""
    alone, together = weighted(evidence.alone, weights), weighted(evidence.together, weights)
    return np.logaddexp(alone, together) + weighted(evidence.either, weights)


def weighted(terms: dict[str, Floats], weights: dict[str, float]) -> Floats:
    return np.sum(
        [weights.get(name, 0) * term for name, term in terms.items()], axis=0, dtype=np.float64
    )


def largest_share(evidence: Evidence) -> float:
    """Faint doubt about every label must not add up to a majority of wrong ones."""
    margins = [terms["rival"] - terms["label"] for terms in (evidence.alone, evidence.together)]
    contradicted = np.mean(np.maximum(*margins) > 1)
    return min(float(contradicted) + _PRIOR_WRONG / _PRIOR_EXAMPLES, 0.5)


def calibrate(factors: Floats, most: float = 0.5) -> Floats:
    """Each label's chance of being wrong, under the share of wrong ones that fits all best."""

    def surplus(share: float) -> float:
        wrong = expit(factors + logit(share)).sum()
        return float((wrong + _PRIOR_WRONG) / (len(factors) + _PRIOR_EXAMPLES) - share)

    share = most if surplus(most) > 0 else brentq(surplus, 1e-9, most)
    share = max(share, _LEAST_SHARE)
    return expit(factors + logit(share))


def _widened(low: float, share: float, suspicion: Floats) -> tuple[float, float]:
    """The range from `low`, or in a small set the one that chance allows."""
    chance = 2 * math.sqrt(suspicion @ (1 - suspicion) + 0.25) / len(suspicion)
    return max(min(low, share - chance), 0), min(max(_TOP_TO_BOTTOM * low, share + chance), 1)
