"""A cell's cached training. It is given only noisy labels."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from wildtext.products.data import Products
from wildtext.products.study.cache import Arrays
from wildtext.products.study.classifiers.interface import Classifier


def fit_and_predict(
    method: Any,
    classifier: Classifier,
    noisy: Products,
    test_titles: Sequence[str],
    seed: int,
    options: dict[str, Any],
) -> Arrays:
    started = time.perf_counter()
    predicted = method.train(classifier, noisy, seed, **options)(test_titles).argmax(axis=1)
    return {"predicted": predicted, "seconds": np.array(time.perf_counter() - started)}
