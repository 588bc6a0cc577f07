"""Base on clean labels: a cell of Table 2, and the source of the model-based noises."""

import time
from collections.abc import Sequence

import numpy as np

from wildtext.products.arrays import one_hot
from wildtext.products.data import Products
from wildtext.products.study.cache import Arrays
from wildtext.products.study.classifiers.interface import Classifier
from wildtext.products.study.methods.seal import EpochAverage


def train_on_clean_labels(
    classifier: Classifier, train: Products, test_titles: Sequence[str], seed: int
) -> Arrays:
    """Its answers on the test, and its `last` and `mean` probabilities on its own rows."""
    supervisor = EpochAverage(one_hot(train.labels, train.classes))
    started = time.perf_counter()
    model = classifier.train(train.titles, supervisor, seed)
    return {
        "predicted": model(test_titles).argmax(axis=1),
        "seconds": np.array(time.perf_counter() - started),
        "last": model(train.titles),
        "mean": supervisor.average,
    }
