"""wildtext's own method, which brings its own classifier and is not told the noise rate."""

import time
from collections.abc import Sequence

import numpy as np

from wildtext.products.auditing.judgement import Judgement
from wildtext.products.catalogue.taxonomy import Taxonomy
from wildtext.products.data import Products
from wildtext.products.embeddings import Embed
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.training import RobustTraining
from wildtext.products.study.cache import Arrays


def fit_robust(
    settings: RobustSettings,
    embed: Embed | None,
    noisy: Products,
    test_titles: Sequence[str],
    seed: int,
) -> Arrays:
    started = time.perf_counter()
    training = RobustTraining(noisy, embed, settings, seed)
    model = Judgement.of(training, Taxonomy.of_names(noisy.categories), embed).classifier
    predicted = model.predict(test_titles, embed).best()
    return {"predicted": predicted, "seconds": np.array(time.perf_counter() - started)}
