"""Score the cells, and set them out as the paper's tables."""

import pandas as pd
from pyarrow.dataset import Dataset

from wildtext.pipelines.product_noise.data_nodes import read_splits
from wildtext.products.study.settings import Cell, StudySettings


def score_cells(predictions: Dataset) -> tuple[pd.DataFrame, pd.DataFrame]:
    from wildtext.products.study import scores

    cells = scores.score_cells(predictions.to_table().to_pandas())
    return cells, scores.comparable_scores(cells)


def describe(splits: Dataset, noises: Dataset) -> tuple[pd.DataFrame, pd.DataFrame]:
    from wildtext.products.study.scores import describe_dataset, noise_by_class

    sets = [
        {"dataset": name, **describe_dataset(products, test_rows["random"])}
        for name, (products, test_rows) in read_splits(splits).items()
    ]
    return pd.DataFrame(sets), noise_by_class(noises.to_table().to_pandas())


def judge_claims(cells: pd.DataFrame) -> pd.DataFrame:
    from wildtext.products.study.claims import product_claims

    return product_claims(cells)


def report(
    cells: pd.DataFrame,
    sets: pd.DataFrame,
    classes: pd.DataFrame,
    claims: pd.DataFrame,
    glove: str | None,
    settings: StudySettings,
) -> tuple[pd.DataFrame, str, str]:
    from wildtext.products.study.report import summarise, write_report

    page = write_report(cells, sets, classes, claims, settings, glove is not None)
    results = cells[[*Cell.__annotations__, "macro_f1", "seconds"]]
    return results.round({"macro_f1": 4, "seconds": 2}), summarise(cells), page
