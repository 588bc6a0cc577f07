"""SEAL, self-evolution average label (Chen et al., 2021)."""

from collections.abc import Callable

import numpy as np
from pydantic import PositiveInt

from wildtext.common.parameters import Parameters
from wildtext.products.arrays import Floats
from wildtext.products.data import Products
from wildtext.products.study.classifiers.interface import Classifier, Model, Supervisor


class EpochAverage(Supervisor):
    """Trains on fixed targets, and averages the predictions made at the epochs' ends."""

    def __init__(self, targets: Floats) -> None:
        super().__init__(targets)
        self.average = np.zeros_like(targets)
        self.epochs = 0

    def after_epoch(self, predict: Callable[[], Floats]) -> None:
        self.epochs += 1
        self.average += (predict() - self.average) / self.epochs


class Seal(Parameters):
    # Rounds on soft targets, after the first one on the given labels.
    rounds: PositiveInt = 3

    def train(
        self, classifier: Classifier, products: Products, seed: int, average: Floats
    ) -> Model:
        """Round 0 is Base, and `average` is its mean prediction over the epochs."""
        for round_number in range(1, self.rounds):
            supervisor = EpochAverage(average)
            classifier.train(products.titles, supervisor, seed + round_number)
            average = supervisor.average
        return classifier.train(products.titles, Supervisor(average), seed + self.rounds)
