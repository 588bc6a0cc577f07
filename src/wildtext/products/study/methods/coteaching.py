"""Co-teaching+ (Yu et al., 2019): two networks pick each other's rows where they disagree."""

from collections.abc import Callable
from math import ceil

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from wildtext.common.parameters import Parameters
from wildtext.products.arrays import Floats, Integers, Mask, largest, one_hot
from wildtext.products.data import Products
from wildtext.products.study.classifiers.interface import Classifier, Model, Supervisor


class CoTeachingPlus(Parameters):
    # Epochs of plain Co-teaching, on whole batches.
    warm_up_epochs: NonNegativeInt = 5
    # Epochs over which the share of rows left out rises from 0 to the noise rate.
    ramp_epochs: PositiveInt = 3

    def train(
        self, classifier: Classifier, products: Products, seed: int, noise_rate: float
    ) -> Model:
        targets = one_hot(products.labels, products.classes)
        return classifier.train(
            products.titles, SmallLossSelection(targets, self, noise_rate), seed
        )


def pick_small_losses(losses: Floats, among: Mask, forget_rate: float) -> Mask:
    """For each network, the share 1 − ρ of the rows in `among` on which its loss is smallest."""
    count = ceil(round((1 - forget_rate) * among.sum(), 6))
    picked = np.zeros(losses.shape, dtype=bool)
    np.put_along_axis(picked, largest(np.where(among, -losses, -np.inf), count), True, axis=1)
    return picked


class SmallLossSelection(Supervisor):
    networks = 2

    def __init__(self, targets: Floats, settings: CoTeachingPlus, noise_rate: float) -> None:
        super().__init__(targets)
        self.settings = settings
        self.noise_rate = noise_rate
        self.epochs = 0

    @property
    def forget_rate(self) -> float:
        return self.noise_rate * min(1, self.epochs / self.settings.ramp_epochs)

    def batch_targets(self, rows: Integers, log_probabilities: Floats) -> Floats:
        targets = self.targets[rows]
        first, second = log_probabilities.argmax(axis=2)
        among = first != second
        if self.epochs < self.settings.warm_up_epochs or not among.any():
            among = np.ones(len(rows), dtype=bool)
        losses = -(targets * log_probabilities).sum(axis=2)
        picked = pick_small_losses(losses, among, self.forget_rate)
        return picked[::-1, :, None] * targets

    def after_epoch(self, predict: Callable[[], Floats]) -> None:
        self.epochs += 1
