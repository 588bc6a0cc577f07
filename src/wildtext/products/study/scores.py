"""Score the cells' answers, and describe the data and the noise that they used."""

import numpy as np
import pandas as pd

from wildtext.common.metrics import macro_f1
from wildtext.common.recording import record, trial
from wildtext.products.arrays import Mask
from wildtext.products.catalogue.titles import group_copies
from wildtext.products.data import Products, kl_to_uniform
from wildtext.products.study.settings import Cell

CELL_COLUMNS = list(Cell.__annotations__)


def score_cells(predictions: pd.DataFrame) -> pd.DataFrame:
    """Put each cell's macro F1 in place of its answers, and record it as a run of its own."""
    cells = predictions.drop(columns=["true", "predicted"])
    scores = list(map(macro_f1, predictions["true"], predictions["predicted"]))
    cells.insert(len(CELL_COLUMNS), "macro_f1", scores)
    for row in cells.to_dict("records"):
        cell = {name: row.pop(name) for name in CELL_COLUMNS}
        with trial(str(Cell(**cell)), cell):
            record({str(name): value for name, value in row.items() if pd.notna(value)})
    return cells


def comparable_scores(cells: pd.DataFrame) -> pd.DataFrame:
    """Macro F1 averaged over the seeds, in the columns by which runs are compared."""
    percent = (100 * cells["rate"]).map("{:g}".format)
    noise = (cells["noise"] + "_" + percent).replace("none_0", "clean")
    named = cells.assign(
        task=cells["dataset"],
        model=cells["classifier"] + "_" + cells["method"],
        subset=cells["split"] + "_" + noise,
        metric="macro_f1",
        value=cells["macro_f1"],
    )
    # Dots separate the four parts of a score's name.
    named[["model", "subset"]] = named[["model", "subset"]].replace(r"[.+]", "_", regex=True)
    return named.groupby(["task", "model", "subset", "metric"], as_index=False)["value"].mean()


def describe_dataset(products: Products, test: Mask) -> dict[str, float]:
    """A line of Table 1."""
    groups = group_copies(products.titles)
    return {
        "classes": products.classes,
        "train": int(np.sum(~test)),
        "test": int(np.sum(test)),
        "kl": kl_to_uniform(products.labels),
        "test_titles_in_train": float(np.isin(groups[test], groups[~test]).mean()),
    }


def noise_by_class(noises: pd.DataFrame) -> pd.DataFrame:
    """The share of each class's training rows that each noise moved, in its first draw."""
    firsts = noises[noises["noise"] != "none"].drop_duplicates(["dataset", "noise", "rate"])
    rows = [
        (row["dataset"], row["noise"], row["rate"], len(given), np.mean(given != label))
        for row in firsts.to_dict("records")
        for label in np.unique(row["true"])
        for given in [row["given"][row["true"] == label]]
    ]
    return pd.DataFrame(rows, columns=["dataset", "noise", "rate", "rows", "wrong_share"])
