"""wildtext's own method, which brings its own classifier and is not told the noise rate."""

import time
from collections.abc import Sequence

import numpy as np

from wildtext.products.data import Products
from wildtext.products.embeddings import Embed
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.training import train_robust
from wildtext.products.study.cache import Arrays


def fit_robust(
    settings: RobustSettings,
    embed: Embed | None,
    noisy: Products,
    test_titles: Sequence[str],
    seed: int,
) -> Arrays:
    started = time.perf_counter()
    model = train_robust(noisy, embed, settings, seed)
    predicted = model.predict(test_titles, embed).best()
    return {"predicted": predicted, "seconds": np.array(time.perf_counter() - started)}
