"""Train `robust`: learn the classes and the noise together, in rounds.

Each round's held-out predictions give an estimate of how each class gets mislabelled, and the next
round expects just those mistakes, so it no longer learns them. The first rounds judge the labels.
A classifier goes on with rounds that also trust the last predictions and the classes' names, which
wears down mistakes that were made for a whole kind of product.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.special import softmax

from wildtext.common.label_issues import ClassProbabilities, NoiseMatrix, posterior
from wildtext.common.progress import progress
from wildtext.products.arrays import Floats, Integers
from wildtext.products.catalogue.taxonomy import Taxonomy
from wildtext.products.data import Products
from wildtext.products.embeddings import Embed
from wildtext.products.robust.cross_validation import CrossValidation, Mix, mixed
from wildtext.products.robust.details import Details
from wildtext.products.robust.examples import Examples
from wildtext.products.robust.findings import HeldOut, judge
from wildtext.products.robust.folds import Folds
from wildtext.products.robust.model import BLOCK, RobustModel
from wildtext.products.robust.neighbours import nearest_in_class
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.views import title_vectors

# Over all rounds. A large catalogue has enough right labels to learn from in fewer.
_MOST_EXAMPLE_ROUNDS = 250_000
# Low, since a column that merely follows the label would otherwise vouch for every wrong one.
_DETAILS_IN_AUDIT = 0.4
# Under this wrong share, self-training would cost rare products more than it mends.
_NOISY = 0.03
_WELL_KNOWN = 30
# The final model learns the posterior to this power, and so mostly its likeliest class.
_DECISIVENESS = 4


def train_robust(
    products: Products, embed: Embed | None, settings: RobustSettings, seed: int
) -> RobustModel:
    return RobustTraining(products, embed, settings, seed).model


class RobustTraining:
    """`findings` judges the labels of `examples`, and `model` classifies new products."""

    def __init__(
        self,
        products: Products,
        embed: Embed | None,
        settings: RobustSettings,
        seed: int,
        details: Sequence[Details] | None = None,
        taxonomy: Taxonomy | None = None,
    ) -> None:
        random = np.random.default_rng(seed)
        details = details or [Details()] * len(products.titles)
        self.examples = examples = Examples.prepare(products, details, settings.use_names)
        self.taxonomy = taxonomy or Taxonomy.of_names(products.categories)
        self._fits = fits = CrossValidation(examples, embed, settings, random)
        self.vectors = title_vectors(fits.features)
        variants, ranges = Folds.by_variant(examples), Folds.by_range(examples)

        self._hints = examples.hints(fits.candidates)
        self._noise = NoiseMatrix(fits.candidates, examples.labels, examples.weights)
        likelihoods: Floats = self._noise.assume(settings.first_rate) * self._hints
        self._mix: Mix
        self._variants, rounds = variants, self._affordable(settings.audit_rounds)

        with progress(None, "Judging", rounds + 1, "rounds") as bar:
            # Before any mistake is expected: later rounds may take a small class for noise.
            by_range = self._held_out_scores(likelihoods, ranges)
            by_variant = np.zeros_like(by_range)
            for _ in range(rounds):
                bar.update()
                scores = self._held_out_scores(likelihoods, variants)
                likelihoods = self._expected_noise(scores)
                # Each round deals new folds, so their mean is steadier than the last.
                by_variant += scores / rounds
            bar.update()
        self._scores = by_variant
        self.findings = judge(
            examples,
            self.vectors,
            self.taxonomy,
            HeldOut(variants, ClassProbabilities(fits.candidates, softmax(by_variant, axis=1))),
            HeldOut(ranges, ClassProbabilities(fits.candidates, softmax(by_range, axis=1))),
        )

    @cached_property
    def model(self) -> RobustModel:
        fits, settings, issues = self._fits, self._fits.settings, self.findings.issues
        given = fits.candidates == self.examples.labels[:, None]
        belonging = given.astype(np.float32)
        if issues.wrong_share > _NOISY:
            # Held-out models know too little of a small class to overrule its labels.
            known = self._variants.support[:, None] >= _WELL_KNOWN
            belonging = np.where(known, self._self_trained(), belonging)
        elif "details" in self._mix:
            scores = fits.scores(belonging, self._variants)
            self._mix = fits.best_mix(scores, self._expected_noise(self._scores), 1)
        # No flagged mistake is learnt, whatever the rounds made of it.
        flagged = issues.flagged & (belonging[given] > 0.1)
        belonging[flagged] = (fits.candidates == issues.rivals[:, None])[flagged]

        weights = belonging * self.examples.weights[:, None]
        sizes = np.bincount(fits.candidates.ravel(), weights.ravel(), fits.classes)
        bias = -settings.balance * np.log(sizes / sizes.sum() + 1e-3)
        return RobustModel(
            fits.views, fits.profiles, fits.linears(belonging**_DECISIVENESS, self._mix), bias
        )

    def suggest(
        self, titles: Sequence[str], details: Sequence[Details], embed: Embed | None
    ) -> Iterator[tuple[int, Integers]]:
        """For each product without a label: the likeliest kind, and its examples most like it."""
        for start in range(0, len(titles), BLOCK):
            block = slice(start, start + BLOCK)
            features = self.model.views.transform(titles[block], details[block], embed)
            found = self.model.score(features)
            of_kinds = found.probabilities * self.findings.is_kind[found.classes]
            best = ClassProbabilities(found.classes, of_kinds).best()
            near = nearest_in_class(
                self.vectors, self.examples.labels, title_vectors(features), best
            )
            yield from zip(best.tolist(), near.examples, strict=True)

    def _self_trained(self) -> Floats:
        """Each example's posterior class, after rounds that trust their own predictions."""
        settings = self._fits.settings
        names = settings.name_likeness * self._name_likeness()
        scores = self._scores + names
        for _ in progress(range(self._affordable(settings.rounds) - 1), "Learning", unit="round"):
            trusted = self._expected_noise(scores) * softmax(settings.self_trust * scores, axis=1)
            trusted /= trusted.max(axis=1, keepdims=True) + 1e-30
            scores = self._held_out_scores(trusted, self._variants, most_for_details=1) + names
        return posterior(softmax(scores, axis=1), self._expected_noise(scores))

    def _affordable(self, rounds: int) -> int:
        return min(rounds, max(1, _MOST_EXAMPLE_ROUNDS // len(self.examples)))

    def _held_out_scores(
        self, likelihoods: Floats, folds: Folds, most_for_details: float = _DETAILS_IN_AUDIT
    ) -> Floats:
        scores = self._fits.scores(likelihoods, folds)
        self._mix = self._fits.best_mix(scores, likelihoods, most_for_details)
        return self._fits.settings.sharpness * mixed(scores, self._mix)

    def _expected_noise(self, scores: Floats) -> Floats:
        """P(label | candidate) for each example."""
        predictions = posterior(softmax(scores, axis=1), self._hints)
        return self._noise.estimate(predictions, self._fits.settings.first_rate) * self._hints

    def _name_likeness(self) -> Floats:
        """Standard scores of each title's embedding against each name, which no label can sway."""
        candidates, count = self._fits.candidates, len(self.examples)
        if self.vectors.embeddings is None or self._fits.profiles.nnz:
            return np.zeros(candidates.shape, dtype=np.float32)
        cosines = self.vectors.embeddings[:count] @ self.vectors.embeddings[count:].T
        standard = (cosines - cosines.mean(axis=0)) / (cosines.std() + 1e-6)
        return standard * (self.examples.name_weights > 0)
