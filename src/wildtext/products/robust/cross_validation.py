"""Fit a linear model to each view for each fold, and mix their held-out scores."""

from functools import cached_property
from math import ceil

import numpy as np
from scipy import sparse
from scipy.special import softmax

from wildtext.products.arrays import Floats, Integers
from wildtext.products.embeddings import Embed
from wildtext.products.robust.details import Details
from wildtext.products.robust.examples import Examples
from wildtext.products.robust.folds import Folds
from wildtext.products.robust.linear import EVERY_FOLD, Linear
from wildtext.products.robust.rare_ngrams import log_counts, rare_ngrams
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.shortlist import class_profiles, shortlist
from wildtext.products.robust.views import Views

# A small catalogue gets more epochs, up to a point, to reach this many steps.
_ENOUGH_STEPS = 8000
_MOST_EPOCHS = 20
# It can spare few examples, and can afford many folds.
_SMALL_CATALOGUE, _MANY_FOLDS = 1000, 12
# The embedding's share of a title's score, the rest being the n-grams'.
_EMBEDDING_SHARES = (0.3, 0.5, 0.7)
_DETAIL_WEIGHTS = (0.0, 0.2, 0.4, 0.7, 1.0)

# Each view's weight in the score.
Mix = dict[str, float]


class CrossValidation:
    """Its matrices have a row for each example, and then one for each class's name."""

    def __init__(
        self,
        examples: Examples,
        embed: Embed | None,
        settings: RobustSettings,
        random: np.random.Generator,
    ) -> None:
        self.examples, self.settings, self.random = examples, settings, random
        names, self.classes = examples.names, len(examples.names)
        has_texts = any(one.texts for one in examples.details)
        details = examples.details + [Details(texts=(name,) * has_texts) for name in names]
        self.views, self.features = Views.fit(examples.titles + names, details, embed)
        labels = np.concatenate([examples.labels, np.arange(self.classes)])
        self.profiles = class_profiles(self.features["ngrams"], labels, self.classes)
        self._candidates = shortlist(self.features["ngrams"], self.profiles, labels)
        self.candidates, of_names = np.split(self._candidates, [len(examples)])
        self._name_likelihoods = of_names == np.arange(self.classes)[:, None]
        self._weights = np.concatenate([examples.weights, examples.name_weights])

    def scores(
        self, likelihoods: Floats, folds: Folds, posteriors: Floats | None = None
    ) -> dict[str, Floats]:
        """For each view, each example's scores from a fresh model that did not see its fold.

        Given `posteriors`, each example's rare n-grams also count for its likeliest class.
        """
        count = max(self.settings.folds, _MANY_FOLDS * (len(self.examples) < _SMALL_CATALOGUE))
        dealt = folds.deal(count, self.random)
        scores = {}
        for view, matrix in self.features.items():
            linear = self._fit(view, likelihoods, posteriors, dealt, count)
            scores[view] = linear.scores(matrix, self.candidates, dealt)
        return scores

    def linears(
        self, likelihoods: Floats, mix: Mix, posteriors: Floats | None
    ) -> dict[str, Linear]:
        """Models that saw every example, and whose scores add up."""
        nowhere = np.full(len(self.examples), EVERY_FOLD)
        return {
            view: self._fit(view, likelihoods, posteriors, nowhere, 1).times(mix[view])
            for view in mix
        }

    def best_mix(
        self, scores: dict[str, Floats], likelihoods: Floats, most_for_details: float
    ) -> Mix:
        def fit(mix: Mix) -> float:
            chances = (softmax(mixed(scores, mix), axis=1) * likelihoods).sum(axis=1)
            return float(np.log(chances + 1e-30) @ self.examples.weights)

        mix = {"ngrams": 1.0}
        if "embedding" in scores:
            mix = max(({"ngrams": 1 - x, "embedding": x} for x in _EMBEDDING_SHARES), key=fit)
        if "details" in scores:
            weights = [weight for weight in _DETAIL_WEIGHTS if weight <= most_for_details]
            mix = max((mix | {"details": weight} for weight in weights), key=fit)
        return mix

    def _fit(
        self,
        view: str,
        likelihoods: Floats,
        posteriors: Floats | None,
        held_out: Integers,
        folds: int,
    ) -> Linear:
        matrix, settings, count = self.features[view], self.settings, len(self._candidates)
        step = settings.embedding_step if view == "embedding" else settings.ngram_step
        # The final model, which holds nothing out, has the mended labels and can fit them closer.
        epochs = settings.epochs * (2 if folds == 1 else 1)
        epochs = max(epochs, min(ceil(_ENOUGH_STEPS / count), _MOST_EPOCHS))
        linear = Linear.zeros(matrix.shape[1], self.classes, folds)
        linear.learn(
            matrix,
            self._candidates,
            np.concatenate([likelihoods, self._name_likelihoods]),
            step * self._weights,
            np.concatenate([held_out, np.full(self.classes, EVERY_FOLD)]),
            np.concatenate([self.random.permutation(count) for _ in range(epochs)]),
        )
        # Where features share weights, one n-gram's counts would speak for others.
        if view == "ngrams" and posteriors is not None and not linear.is_hashed(self.classes):
            labels = self.candidates[np.arange(len(posteriors)), posteriors.argmax(axis=1)]
            weights = self.examples.weights * posteriors.max(axis=1)
            for fold in range(folds):
                counts = log_counts(self._rare, labels, weights * (held_out != fold), self.classes)
                linear.add(settings.rare_ngram_weight * counts, fold)
        return linear

    @cached_property
    def _rare(self) -> sparse.csr_matrix:
        return rare_ngrams(self.features["ngrams"][: len(self.examples)])


def mixed(scores: dict[str, Floats], mix: Mix) -> Floats:
    return np.add.reduce([weight * scores[view] for view, weight in mix.items()])
