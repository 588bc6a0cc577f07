"""Train `robust`: learn the classes and the noise together, in rounds.

Each round's held-out predictions give an estimate of how each class gets mislabelled, and the next
round expects just those mistakes, so it no longer learns them. The audit reads the first rounds.
A classifier goes on with rounds that also trust the last predictions and the classes' names, which
wears down mistakes that were made for a whole kind of product.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from wildtext.common.label_issues import NoiseMatrix, posterior
from wildtext.common.progress import progress
from wildtext.products.arrays import Floats, Mask
from wildtext.products.data import Products
from wildtext.products.embeddings import Embed
from wildtext.products.robust.cross_validation import CrossValidation, Mix, mixed
from wildtext.products.robust.details import Details
from wildtext.products.robust.examples import Examples
from wildtext.products.robust.folds import Folds
from wildtext.products.robust.model import RobustModel
from wildtext.products.robust.settings import RobustSettings

# Over all rounds. A large catalogue has enough right labels to learn from in fewer.
_MOST_EXAMPLE_ROUNDS = 250_000
# Low, since a column that merely follows the label would otherwise vouch for every wrong one.
_DETAILS_IN_AUDIT = 0.4
# Held-out models know too little of a smaller class to overrule its labels.
_WELL_KNOWN = 30
# Where held-out models contradict a smaller share of those classes' labels, self-training would
# cost rare products more than it mends.
_NOISY = 0.1
# The final model learns the posterior to this power, and so mostly its likeliest class.
_POSTERIOR_POWER = 4


class RobustTraining:
    """Held-out scores for `examples`, and the models that can be trained from there."""

    def __init__(
        self,
        products: Products,
        embed: Embed | None,
        settings: RobustSettings,
        seed: int,
        details: Sequence[Details] | None = None,
    ) -> None:
        details = details or [Details()] * len(products.titles)
        self.examples = examples = Examples.prepare(products, details, settings.use_names)
        self.fits = fits = CrossValidation(examples, embed, settings, np.random.default_rng(seed))
        self.variants = Folds.by_variant(examples)
        self._hints = examples.hints(fits.candidates)
        self._noise = NoiseMatrix(fits.candidates, examples.labels, examples.weights)
        likelihoods: Floats = self._noise.assume(settings.first_rate) * self._hints
        self._mix: Mix
        rounds = self._affordable(settings.audit_rounds)

        with progress(None, "Judging", rounds + 1, "rounds") as bar:
            # Before any mistake is expected: later rounds may take a small class for noise.
            self.by_product_line = self._held_out(likelihoods, Folds.by_product_line(examples))
            self.by_variant = np.zeros_like(self.by_product_line)
            for _ in range(rounds):
                bar.update()
                scores = self._held_out(likelihoods, self.variants)
                likelihoods = self._expected_noise(scores)
                # Each round deals new folds, so their mean is steadier than the last.
                self.by_variant += scores / rounds
            bar.update()

    def classifier(self, flagged: Mask) -> RobustModel:
        """A model that takes the likeliest other class for each flagged example's."""
        fits = self.fits
        given = fits.candidates == self.examples.labels[:, None]
        targets = given.astype(np.float32)
        known = self.variants.support >= _WELL_KNOWN
        is_contradicted = given.argmax(axis=1) != self.by_variant.argmax(axis=1)
        is_noisy = (is_contradicted & known).sum() > _NOISY * known.sum()
        if is_noisy:
            targets = np.where(known[:, None], self._self_trained(), targets)
        elif "details" in self._mix:
            scores = fits.scores(targets, self.variants)
            self._mix = fits.best_mix(scores, self._expected_noise(self.by_variant), 1)
        flagged = flagged & (targets[given] > 0.1)
        rivals = np.where(given, -np.inf, self.by_variant).argmax(axis=1)
        targets[flagged] = rivals[flagged, None] == np.arange(given.shape[1])

        weights = targets * self.examples.weights[:, None]
        sizes = np.bincount(fits.candidates.ravel(), weights.ravel(), fits.classes)
        bias = -fits.settings.balance * np.log(sizes / sizes.sum() + 1e-3)
        linears = fits.linears(targets**_POSTERIOR_POWER, self._mix, targets if is_noisy else None)
        return RobustModel(fits.views, fits.profiles, linears, bias)

    def _self_trained(self) -> Floats:
        """Each example's posterior, after rounds that trust their own predictions."""
        settings = self.fits.settings
        names = settings.name_likeness * self._name_similarity()
        scores = self.by_variant + names
        for _ in progress(range(self._affordable(settings.rounds) - 1), "Learning", unit="round"):
            likelihoods = self._expected_noise(scores)
            posteriors = posterior(softmax(scores, axis=1), likelihoods)
            trusted = likelihoods * softmax(settings.self_trust * scores, axis=1)
            trusted /= trusted.max(axis=1, keepdims=True) + 1e-30
            scores = self._held_out(trusted, self.variants, 1, posteriors) + names
        return posterior(softmax(scores, axis=1), self._expected_noise(scores))

    def _affordable(self, rounds: int) -> int:
        return min(rounds, max(1, _MOST_EXAMPLE_ROUNDS // len(self.examples)))

    def _held_out(
        self,
        likelihoods: Floats,
        folds: Folds,
        most_for_details: float = _DETAILS_IN_AUDIT,
        posteriors: Floats | None = None,
    ) -> Floats:
        scores = self.fits.scores(likelihoods, folds, posteriors)
        self._mix = self.fits.best_mix(scores, likelihoods, most_for_details)
        return self.fits.settings.sharpness * mixed(scores, self._mix)

    def _expected_noise(self, scores: Floats) -> Floats:
        """P(label | candidate) for each example."""
        predictions = posterior(softmax(scores, axis=1), self._hints)
        return self._noise.estimate(predictions, self.fits.settings.first_rate) * self._hints

    def _name_similarity(self) -> Floats:
        """Standard scores of each title's embedding against each name, which no label can sway."""
        embedded = self.fits.features.get("embedding")
        if embedded is None or self.fits.profiles.nnz:
            return np.zeros(self.fits.candidates.shape, dtype=np.float32)
        vectors = embedded.data.reshape(embedded.shape)[:, :-1]
        titles, names = np.split(vectors, [len(self.examples)])
        cosines = titles @ names.T
        standard = (cosines - cosines.mean(axis=0)) / (cosines.std() + 1e-6)
        return standard * (self.examples.name_weights > 0)
