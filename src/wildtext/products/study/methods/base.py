"""Base: train on the labels as given."""

import time
from collections.abc import Sequence

import numpy as np

from wildtext.common.parameters import Parameters
from wildtext.products.arrays import one_hot
from wildtext.products.data import Products
from wildtext.products.study.cache import Arrays
from wildtext.products.study.classifiers.interface import Classifier, Model, Supervisor
from wildtext.products.study.methods.den import drop_words
from wildtext.products.study.methods.seal import EpochAverage


class Base(Parameters):
    def train(self, classifier: Classifier, products: Products, seed: int) -> Model:
        targets = one_hot(products.labels, products.classes)
        return classifier.train(products.titles, Supervisor(targets), seed)


def shared_base(
    classifier: Classifier, train: Products, test_titles: Sequence[str], seed: int
) -> Arrays:
    """Base's answers on the test, and the probabilities that DeN, SEAL and the noises start from.

    Those are for its own rows: at the `last` epoch, their `mean` over the epochs, and at the last
    epoch on `shortened` titles.
    """
    supervisor = EpochAverage(one_hot(train.labels, train.classes))
    started = time.perf_counter()
    model = classifier.train(train.titles, supervisor, seed)
    return {
        "predicted": model(test_titles).argmax(axis=1),
        "last": model(train.titles),
        "mean": supervisor.average,
        "shortened": model([drop_words(title) for title in train.titles]),
        "seconds": np.array(time.perf_counter() - started),
    }
