"""Train `robust`: learn the classes and the noise together, in rounds.

Each round fits a linear model to each view of the titles, for each fold. The held-out predictions
give an estimate of how each class gets mislabelled, and the next round expects just those
mistakes, so it no longer learns them.
"""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from scipy import sparse
from scipy.special import softmax

from wildtext.common.progress import progress
from wildtext.products.arrays import Floats, Integers
from wildtext.products.data import Products
from wildtext.products.embeddings import Embed
from wildtext.products.robust.channel import Channel, posterior
from wildtext.products.robust.lessons import Lessons
from wildtext.products.robust.linear import Linear
from wildtext.products.robust.model import RobustModel
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.shortlist import class_profiles, shortlist
from wildtext.products.robust.verdicts import Verdicts, judge
from wildtext.products.robust.views import Views

# A small catalogue gets more epochs, up to a point, to reach this many steps.
_ENOUGH_STEPS = 8000
_MOST_EPOCHS = 20
# The n-grams' share of the score, the rest being the embedding's.
_MIXES = (0.3, 0.5, 0.7)


def train_robust(
    products: Products, embed: Embed | None, settings: RobustSettings, seed: int
) -> tuple[RobustModel, Verdicts]:
    """A model for new titles, and a verdict on each row's label."""
    random = np.random.default_rng(seed)
    lessons = Lessons.prepare(products, settings.folds, settings.use_names, random)
    views, features = Views.fit(lessons.texts, embed(lessons.texts) if embed else None)
    profiles = class_profiles(features[0], lessons.labels, products.classes)
    candidates = shortlist(features[0], profiles, lessons.labels)
    trainer = _Trainer(lessons, features, candidates, products.classes, settings, random)

    hints = lessons.hints(candidates)
    channel = Channel(candidates, lessons.labels, lessons.weights * lessons.is_title)
    likelihoods = channel.assume(settings.first_rate) * hints
    for _ in progress(range(settings.rounds), "Learning", unit="round"):
        linears, scores = trainer.fit(likelihoods)
        predictions = softmax(settings.sharpness * scores, axis=1)
        likelihoods = channel.estimate(posterior(predictions, hints), settings.first_rate) * hints

    beliefs = posterior(predictions, likelihoods)
    sizes = np.bincount(candidates.ravel(), (beliefs * lessons.weights[:, None]).ravel())
    bias = -settings.balance * np.log(sizes / sizes.sum() + 1e-3)
    model = RobustModel(views, profiles, linears, bias)
    return model, judge(lessons, candidates, predictions, beliefs)


@dataclass(frozen=True)
class _Trainer:
    lessons: Lessons
    features: list[sparse.csr_matrix]
    candidates: Integers
    classes: int
    settings: RobustSettings
    random: np.random.Generator

    def fit(self, likelihoods: Floats) -> tuple[list[Linear], Floats]:
        """Fresh models whose scores add up, and each lesson's score from the fold without it."""
        steps = self.settings.ngram_step, self.settings.embedding_step
        fits = [
            self._fit_view(view, step, likelihoods)
            for view, step in zip(self.features, steps, strict=False)
        ]
        if len(fits) == 1:
            return [fits[0][0]], fits[0][1]
        (ngrams, ngram_scores), (embedded, embedded_scores) = fits

        def mixed(mix: float) -> Floats:
            return mix * ngram_scores + (1 - mix) * embedded_scores

        def evidence(mix: float) -> float:
            chances = (softmax(mixed(mix), axis=1) * likelihoods).sum(axis=1)
            return float(np.log(chances + 1e-30) @ (self.lessons.weights * self.lessons.is_title))

        mix = max(_MIXES, key=evidence)
        linears = [
            replace(ngrams, weights=mix * ngrams.weights),
            replace(embedded, weights=(1 - mix) * embedded.weights),
        ]
        return linears, mixed(mix)

    def _fit_view(
        self, view: sparse.csr_matrix, step: float, likelihoods: Floats
    ) -> tuple[Linear, Floats]:
        lessons, count = self.lessons, len(self.candidates)
        epochs = max(self.settings.epochs, min(ceil(_ENOUGH_STEPS / count), _MOST_EPOCHS))
        order = np.concatenate([self.random.permutation(count) for _ in range(epochs)])
        linear = Linear.zeros(view.shape[1], self.classes, self.settings.folds)
        steps = step * lessons.weights
        linear.learn(view, self.candidates, likelihoods, steps, lessons.held_out, order)
        return linear.merged(), linear.scores(view, self.candidates, lessons.held_out)
