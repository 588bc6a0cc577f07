"""Weigh the evidence: the chance that a label is wrong, and that a suggestion is right."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from wildtext.common.label_issues import FLAG_ABOVE
from wildtext.products.arrays import Floats
from wildtext.products.auditing.evidence import (
    Evidence,
    Suggestions,
    Terms,
    cosines_with_names,
    suggest,
)
from wildtext.products.auditing.share import Share, wrong_share
from wildtext.products.catalogue.taxonomy import Taxonomy
from wildtext.products.embeddings import Embed
from wildtext.products.robust.details import Details
from wildtext.products.robust.model import RobustModel
from wildtext.products.robust.training import RobustTraining

# Three logistic regressions, with an encoder and without, fitted by benchmarks/audit_real.py:
# that a label is "wrong"; that its "rival" is then right; that a new product's "home" is right.
WEIGHTS_FILE = files(__package__) / "weights.json"
# A suspicion of 0 is kept for what was not judged.
_LEAST_SUSPICION = 1e-5
# A share of slips that the real shops behind the weights are all far under.
_NOISY = 0.03


@dataclass(frozen=True)
class Judgement:
    """Its arrays have an entry for each of the training's examples."""

    training: RobustTraining
    evidence: Evidence
    embed: Embed | None
    weights: dict[str, dict[str, float]]

    @classmethod
    def of(
        cls,
        training: RobustTraining,
        taxonomy: Taxonomy,
        embed: Embed | None,
        also_listed: sparse.csr_matrix | None = None,
    ) -> Self:
        if also_listed is None:
            also_listed = sparse.csr_matrix((len(training.examples), len(taxonomy.is_kind)))
        weights = json.loads(WEIGHTS_FILE.read_text())["encoder" if embed else "fast"]
        return cls(
            training, Evidence.gather(training, taxonomy, also_listed, embed), embed, weights
        )

    @property
    def is_noisy(self) -> bool:
        return bool(self.evidence.slips.mean() > _NOISY)

    @cached_property
    def suspicion(self) -> Floats:
        evidence = self.evidence
        suspicion = self.chance("wrong", evidence.terms) * ~evidence.excused
        if self.is_noisy:
            # Contradictions are then too common to stand out as outliers.
            suspicion = np.maximum(suspicion, evidence.slips)
        return suspicion.clip(_LEAST_SUSPICION) * evidence.is_kind[self.training.examples.labels]

    @cached_property
    def wrong_share(self) -> Share:
        return wrong_share(self.suspicion[self.training.examples.of_row])

    @cached_property
    def classifier(self) -> RobustModel:
        """It learns no label that is flagged."""
        return self.training.classifier(self.suspicion > FLAG_ABOVE)

    def homes(self, titles: list[str], details: Sequence[Details]) -> Suggestions:
        """For products without a label."""
        training, evidence = self.training, self.evidence
        features = self.classifier.views.transform(titles, details, self.embed)
        found, ngrams = self.classifier.score(features), features["ngrams"]
        cosines = cosines_with_names(training, titles, ngrams, found.classes, self.embed)
        eligible, names = evidence.is_kind[found.classes], evidence.name_scale.scores(cosines)
        return suggest(training, ngrams, found.classes, eligible, found.logs(), names)

    def chance(self, of: str, terms: Terms) -> Floats:
        weights = self.weights[of]
        weighted = np.sum([weights[name] * term for name, term in terms.items()], 0, np.float64)
        return expit(weights["constant"] + weighted)
