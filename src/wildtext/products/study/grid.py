"""Run a grid of cells, and describe the data and the noise that it used."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.products.data import kl_to_uniform
from wildtext.products.study.bench import Bench
from wildtext.products.study.cells import finish_cell
from wildtext.products.study.settings import Cell, Grid
from wildtext.products.titles import group_copies

RESULT_COLUMNS = [*Cell.__annotations__, "macro_f1", "seconds"]
_NOISE_COLUMNS = ["wrong_share", "denoised_wrong_share", "removed_share"]


def run_grid(grid: Grid, benches: Mapping[str, Bench]) -> pd.DataFrame:
    """A row for each cell. Cells are stored as they finish, so a killed run loses only one."""
    cells = grid.cells(list(benches))
    if missing := {cell.dataset for cell in cells} - set(benches):
        name = min(missing)
        raise WildtextError(f"the grid uses {name}; give its file in sources.products.{name}")
    rows = [
        finish_cell(cell, benches[cell.dataset]) for cell in progress(cells, "Grid", unit="cell")
    ]
    return pd.DataFrame(rows, columns=RESULT_COLUMNS + _NOISE_COLUMNS)


def describe_dataset(bench: Bench) -> dict[str, float]:
    """A line of Table 1."""
    train, test = bench.split("random")
    groups = group_copies(train.titles + test.titles)
    leaked = np.isin(groups[len(train.titles) :], groups[: len(train.titles)])
    return {
        "classes": train.classes,
        "train": len(train.titles),
        "test": len(test.titles),
        "kl": kl_to_uniform(bench.products.labels),
        "test_titles_in_train": float(leaked.mean()),
    }


def noise_by_class(cells: pd.DataFrame, benches: Mapping[str, Bench]) -> pd.DataFrame:
    """The share of each class's training rows that each noise moved, in its first cell."""
    rows = []
    noisy_cells = cells[cells["noise"] != "none"].drop_duplicates(["dataset", "noise", "rate"])
    for cell in noisy_cells.itertuples():
        bench = benches[cell.dataset]
        train, _ = bench.split(cell.split)
        wrong = bench.noisy_labels(cell.split, cell.noise, cell.rate, cell.seed) != train.labels
        rows += [
            (cell.dataset, cell.noise, cell.rate, members.sum(), wrong[members].mean())
            for label in np.unique(train.labels)
            for members in [train.labels == label]
        ]
    return pd.DataFrame(rows, columns=["dataset", "noise", "rate", "rows", "wrong_share"])
