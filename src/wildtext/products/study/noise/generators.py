"""The noise generators by name, and the owner's by dotted path."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pkgutil import resolve_name
from typing import Any, ClassVar, Protocol

import numpy as np
import pandas as pd

from wildtext.common.progress import progress
from wildtext.products.arrays import Floats, Integers
from wildtext.products.data import SplitName
from wildtext.products.study.experiment import Experiment
from wildtext.products.study.noise.last_epoch import LastEpochNoise
from wildtext.products.study.noise.rivals import Rivals, likeliest_rivals
from wildtext.products.study.noise.similarity import compare_titles, draw_rivals
from wildtext.products.study.settings import NOISE_COLUMNS, Grid, NoiseSettings


class Noise(Protocol):
    """A dataclass of arrays with an entry for each training row. It holds all its random draws."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def corrupt(self, true: Integers, rate: float) -> Integers:
        """Labels of which the share `rate` is wrong."""


def corrupt_grid(
    grid: Grid, experiments: Mapping[str, Experiment], settings: NoiseSettings
) -> pd.DataFrame:
    """A row for each noise that the grid uses, with the training rows' true and given labels."""
    rows = []
    keys = dict.fromkeys(cell.noise_key for cell in grid.cells(list(experiments)))
    for key in progress(keys, "Making noise", unit="noise"):
        dataset, split, name, rate, seed = key
        true = experiments[dataset].split(split)[0].labels
        noise = draw_noise(experiments[dataset], split, name, seed, settings)
        rows.append((*key, true, corrupt(noise, true, rate, settings.ranks_each_class(name))))
    return pd.DataFrame(rows, columns=[*NOISE_COLUMNS, "true", "given"])


def draw_noise(
    experiment: Experiment, split: SplitName, name: str, seed: int, settings: NoiseSettings
) -> Noise:
    train, _ = experiment.split(split)

    def probabilities(epochs: str, model: int) -> Floats:
        # All seeds share the same few models, which cost far more than any cell.
        return experiment.base(split, settings.classifier, train, model % settings.models)[epochs]

    match name:
        case "none":
            return Rivals(train.labels, np.zeros(len(train.labels)))
        case "last_epoch":
            return LastEpochNoise.draw(probabilities("last", seed), seed, settings.type_i)
        case "multi_epoch":
            return likeliest_rivals(probabilities("mean", seed), train.labels)
        case "multi_model":
            models = [probabilities("last", model) for model in range(settings.models)]
            return likeliest_rivals(np.mean(models, axis=0), train.labels)
        case "similarity":
            found = experiment.cache.call(compare_titles, train, experiment.embeddings(split))
            return draw_rivals(found["maxima"], train.labels, seed)
        case _:
            return resolve_name(name)(train, seed)


def corrupt(noise: Noise, true: Integers, rate: float, each_class: bool) -> Integers:
    """Reach the rate within each class, or over all rows together."""
    if not each_class:
        return noise.corrupt(true, rate)
    noisy = true.copy()
    for label in np.unique(true):
        rows = true == label
        part = replace(noise, **{f.name: getattr(noise, f.name)[rows] for f in fields(noise)})
        noisy[rows] = part.corrupt(true[rows], rate)
    return noisy
