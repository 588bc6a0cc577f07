"""PLC, progressive label correction (Zhang et al., 2021)."""

from collections import deque
from collections.abc import Callable

import numpy as np
from pydantic import Field, PositiveInt

from wildtext.common.parameters import Parameters
from wildtext.products.arrays import Floats, Integers, one_hot
from wildtext.products.data import Products
from wildtext.products.study.classifiers.interface import Classifier, Model, Supervisor


class Plc(Parameters):
    warm_up_epochs: PositiveInt = 2
    window: PositiveInt = 5
    first_ratio: float = Field(default=0.3, ge=0, le=1)
    ratio_step: float = Field(default=0.1, ge=0, le=1)
    last_ratio: float = Field(default=0.9, ge=0, le=1)
    # The ratio rises after an epoch that changes less than this share of the labels.
    settled_share: float = Field(default=0.001, ge=0, le=1)

    def train(self, classifier: Classifier, products: Products, seed: int) -> Model:
        return classifier.train(products.titles, LabelCorrector(products, self), seed)


def correct_labels(labels: Integers, probabilities: Floats, ratio: float) -> Integers:
    """A label less than `ratio` times as probable as the top class becomes the top class."""
    own = probabilities[np.arange(len(labels)), labels]
    return np.where(own < ratio * probabilities.max(axis=1), probabilities.argmax(axis=1), labels)


class LabelCorrector(Supervisor):
    def __init__(self, products: Products, settings: Plc) -> None:
        super().__init__(one_hot(products.labels, products.classes))
        self.settings = settings
        self.labels = products.labels
        self.ratio = settings.first_ratio
        self.recent: deque[Floats] = deque(maxlen=settings.window)
        self.epochs = 0

    def after_epoch(self, predict: Callable[[], Floats]) -> None:
        self.epochs += 1
        self.recent.append(predict())
        if self.epochs < self.settings.warm_up_epochs:
            return
        corrected = correct_labels(self.labels, np.mean(self.recent, axis=0), self.ratio)
        if np.mean(corrected != self.labels) < self.settings.settled_share:
            self.ratio = min(self.ratio + self.settings.ratio_step, self.settings.last_ratio)
        self.labels = corrected
        self.targets = one_hot(corrected, self.classes)
