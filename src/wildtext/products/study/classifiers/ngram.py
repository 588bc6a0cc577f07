"""The fast classifier: L2-regularised softmax regression on n-gram TF-IDF, trained by SGD."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from scipy import sparse
from scipy.special import softmax

from wildtext.common.kernels import kernel
from wildtext.products.arrays import Floats, Integers
from wildtext.products.features import Ngrams
from wildtext.products.study.classifiers.interface import Model, Supervisor
from wildtext.products.study.classifiers.settings import NgramSettings

# A sparse matrix for the compiled loops: where its rows start, their columns and their values.
Csr = tuple[Integers, Integers, Floats]


@dataclass(frozen=True)
class NgramClassifier:
    settings: NgramSettings

    def train(self, titles: Sequence[str], supervisor: Supervisor, seed: int) -> Model:
        settings = self.settings
        ngrams, features = _fit_ngrams(tuple(titles))
        random = np.random.default_rng(seed)
        # Random weights, since Co-teaching+ needs two networks that disagree.
        shape = (supervisor.networks, features.shape[1], supervisor.classes)
        networks = 0.1 * random.standard_normal(shape, dtype=np.float32)
        for epoch in range(settings.epochs):
            step = settings.learning_rate * (1 - epoch / settings.epochs)
            self._learn_epoch(networks, features, random.permutation(len(titles)), supervisor, step)
            supervisor.after_epoch(lambda: softmax(features @ networks[0], axis=1))
        return lambda titles: softmax(ngrams.transform(titles) @ networks[0], axis=1)

    def _learn_epoch(
        self,
        networks: Floats,
        features: sparse.csr_matrix,
        order: Integers,
        supervisor: Supervisor,
        step: float,
    ) -> None:
        matrix, size = (features.indptr, features.indices, features.data), self.settings.batch_size
        # The penalty shrinks all weights alike, so it is one factor until the epoch ends.
        scales = np.ones((len(networks), 1, 1), dtype=np.float32)
        for rows in np.split(order, range(size, len(order), size)):
            scores = scales * _products(networks, matrix, rows)
            scores -= scores.max(axis=2, keepdims=True)
            log_probabilities = scores - np.log(np.exp(scores).sum(axis=2, keepdims=True))
            targets = supervisor.batch_targets(rows, log_probabilities)
            target_mass = targets.sum(axis=2, keepdims=True)
            errors = targets - target_mass * np.exp(log_probabilities)
            _add_outer_products(networks, matrix, rows, errors * step / scales)
            # The penalty is in proportion to the rows that have a target.
            scales *= np.exp(
                -step * self.settings.l2 * target_mass.sum(1, keepdims=True) / len(order)
            )
        networks *= scales


@lru_cache(maxsize=2)
def _fit_ngrams(titles: tuple[str, ...]) -> tuple[Ngrams, sparse.csr_matrix]:
    """The cells of a grid train on the same titles again and again."""
    return Ngrams.fit(titles)


@partial(kernel, fastmath=True)
def _products(networks: Floats, matrix: Csr, rows: Integers) -> Floats:
    """matrix[rows] @ weights, for each network's weights."""
    starts, columns, values = matrix
    scores = np.zeros((len(networks), len(rows), networks.shape[2]), dtype=np.float32)
    for network, weights in enumerate(networks):
        for place, row in enumerate(rows):
            score = scores[network, place]
            for entry in range(starts[row], starts[row + 1]):
                weight, value = weights[columns[entry]], values[entry]
                for label in range(len(score)):
                    score[label] += value * weight[label]
    return scores


@partial(kernel, fastmath=True)
def _add_outer_products(networks: Floats, matrix: Csr, rows: Integers, errors: Floats) -> None:
    """weights += matrix[rows].T @ errors, touching only the features that those rows hold."""
    starts, columns, values = matrix
    for network, weights in enumerate(networks):
        for place, row in enumerate(rows):
            error = errors[network, place]
            if not error.any():
                continue
            for entry in range(starts[row], starts[row + 1]):
                weight, value = weights[columns[entry]], values[entry]
                for label in range(len(error)):
                    weight[label] += value * error[label]
