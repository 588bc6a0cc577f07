"""Mistakes on borderline examples, which labellers make alike, so that a model half learns them.

No single one stands out. But a model that has read plenty of two classes no longer doubts from
ignorance: what doubt is left is the labellers' own disagreement.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from wildtext.common.label_issues.noise import NoiseMatrix
from wildtext.common.label_issues.probabilities import (
    ClassProbabilities,
    Floats,
    Integers,
    posterior,
)


@dataclass(frozen=True)
class Borderline:
    # From 0 to 1: how far the model's doubt about each label is taken at face value.
    trust: Floats
    doubt: Floats
    # That the label is wrong, under the noise matrix, which knows which way a confusion runs.
    log_odds: Floats

    @classmethod
    def estimate(cls, labels: Integers, predictions: ClassProbabilities, trust: Floats) -> Self:
        noise = NoiseMatrix(predictions.classes, labels, np.ones(len(labels)))
        belonging = posterior(predictions.probabilities, noise.estimate(predictions.probabilities))
        wrong = (belonging * (predictions.classes != labels[:, None])).sum(axis=1, dtype=np.float64)
        return cls(trust, 1 - predictions.of(labels), logit(wrong.clip(1e-12, 1 - 1e-7)))

    def chances(self, other_evidence: Floats | float) -> Floats:
        """As many mistakes as the trusted doubt adds up to, placed by the odds."""
        odds = self.log_odds + other_evidence
        trust = self.trust * np.isfinite(odds)

        def surplus(shift: float) -> float:
            return float(trust @ (expit(odds + shift) - self.doubt.clip(1e-9, 1 - 1e-9)))

        return trust * expit(odds + brentq(surplus, -100, 100))
