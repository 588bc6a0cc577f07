"""Train every cell on its noisy labels."""

from pathlib import Path

import pandas as pd
from pyarrow.dataset import Dataset

from wildtext.pipelines.product_noise.noise_nodes import experiments
from wildtext.products.study.classifiers.settings import ClassifierSettings
from wildtext.products.study.settings import Grid, MethodSettings


def train_cells(
    splits: Dataset,
    glove: str | None,
    classifiers: ClassifierSettings,
    encoder: str | None,
    grid: Grid,
    methods: MethodSettings,
    noises: Dataset,
    store: Path,
) -> pd.DataFrame:
    from wildtext.products.study.cells import train_grid

    sets = experiments(splits, glove, store, classifiers, encoder)
    return train_grid(grid, sets, noises.to_table().to_pandas(), methods)
