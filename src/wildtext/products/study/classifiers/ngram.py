"""The fast classifier: softmax regression on n-gram TF-IDF, trained by SGD in a second or two."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numba import njit
from scipy import sparse
from scipy.special import log_softmax, softmax

from wildtext.products.arrays import Floats, Integers
from wildtext.products.features import Ngrams
from wildtext.products.study.classifiers.interface import Model, Supervisor
from wildtext.products.study.classifiers.settings import NgramSettings


@dataclass(frozen=True)
class NgramClassifier:
    settings: NgramSettings

    def train(self, titles: Sequence[str], supervisor: Supervisor, seed: int) -> Model:
        settings = self.settings
        ngrams, features = _fit_ngrams(tuple(titles))
        random = np.random.default_rng(seed)
        # A linear model could start at zero, but two that did would never disagree.
        shape = (supervisor.networks, features.shape[1], supervisor.classes)
        networks = 0.1 * random.standard_normal(shape, dtype=np.float32)
        for epoch in range(settings.epochs):
            step = settings.learning_rate * (1 - epoch / settings.epochs)
            order = random.permutation(len(titles))
            for start in range(0, len(order), settings.batch_size):
                rows = order[start : start + settings.batch_size]
                _learn_batch(networks, features[rows], rows, supervisor, step)
            supervisor.after_epoch(lambda: softmax(features @ networks[0], axis=1))
        return lambda titles: softmax(ngrams.transform(titles) @ networks[0], axis=1)


@lru_cache(maxsize=2)
def _fit_ngrams(titles: tuple[str, ...]) -> tuple[Ngrams, sparse.csr_matrix]:
    """The cells of a grid train on the same titles again and again."""
    return Ngrams.fit(titles)


def _learn_batch(
    networks: Floats, batch: sparse.csr_matrix, rows: Integers, supervisor: Supervisor, step: float
) -> None:
    log_probabilities = log_softmax(np.stack([batch @ weights for weights in networks]), axis=2)
    targets = supervisor.batch_targets(rows, log_probabilities)
    errors = targets - targets.sum(axis=2, keepdims=True) * np.exp(log_probabilities)
    for weights, error in zip(networks, step * errors, strict=True):
        _add_outer_products(weights, batch.indptr, batch.indices, batch.data, error)


@njit(cache=True, fastmath=True)
def _add_outer_products(
    weights: Floats, starts: Integers, columns: Integers, values: Floats, errors: Floats
) -> None:
    """weights += batch.T @ errors, touching only the features that the batch holds."""
    for row in range(len(errors)):
        for entry in range(starts[row], starts[row + 1]):
            feature, value = columns[entry], values[entry]
            for label in range(errors.shape[1]):
                weights[feature, label] += value * errors[row, label]
