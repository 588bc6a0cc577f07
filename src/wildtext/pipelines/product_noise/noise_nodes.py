"""Corrupt the training labels."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from pyarrow.dataset import Dataset

from wildtext.pipelines.product_noise.data_nodes import read_splits
from wildtext.products.study.classifiers.settings import ClassifierSettings
from wildtext.products.study.settings import Grid, NoiseSettings

if TYPE_CHECKING:
    from wildtext.products.study.experiment import Experiment


def make_noise(
    splits: Dataset,
    glove: str | None,
    classifiers: ClassifierSettings,
    encoder: str | None,
    grid: Grid,
    settings: NoiseSettings,
    store: Path,
) -> pd.DataFrame:
    from wildtext.products.study.noise.generators import corrupt_grid

    return corrupt_grid(grid, experiments(splits, glove, store, classifiers, encoder), settings)


def experiments(
    splits: Dataset,
    glove: str | None,
    store: Path,
    classifiers: ClassifierSettings,
    encoder: str | None,
) -> dict[str, "Experiment"]:
    from wildtext.products.study.cache import Cache
    from wildtext.products.study.experiment import Experiment

    shared = classifiers, encoder, Cache(store), Path(glove) if glove else None
    return {
        name: Experiment(products, test_rows, *shared)
        for name, (products, test_rows) in read_splits(splits).items()
    }
