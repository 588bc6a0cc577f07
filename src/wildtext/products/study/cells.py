"""Train the cells of the grid, and predict their test rows."""

from collections.abc import Mapping
from dataclasses import asdict
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.products.arrays import Integers
from wildtext.products.data import Products
from wildtext.products.study.cache import Arrays
from wildtext.products.study.experiment import Experiment
from wildtext.products.study.methods.base import Base
from wildtext.products.study.methods.den import relabel
from wildtext.products.study.methods.fitting import fit_and_predict
from wildtext.products.study.methods.robust import fit_robust
from wildtext.products.study.settings import NOISE_COLUMNS, Cell, Grid, MethodSettings


def train_grid(
    grid: Grid, experiments: Mapping[str, Experiment], noises: pd.DataFrame, methods: MethodSettings
) -> pd.DataFrame:
    """A row for each cell. Each is cached as it finishes, so a killed run loses only one."""
    given = dict(zip(noises[NOISE_COLUMNS].itertuples(index=False), noises["given"], strict=True))
    cells = grid.cells(list(experiments))
    if unmade := [cell for cell in cells if cell.noise_key not in given]:
        raise WildtextError(f"the noise of {unmade[0]} is not made; run all of product_noise")
    rows = [
        asdict(cell) | train_cell(cell, experiments[cell.dataset], given[cell.noise_key], methods)
        for cell in progress(cells, "Training", unit="cell")
    ]
    shares = ["wrong_share", "denoised_wrong_share", "removed_share"]
    columns = [*Cell.__annotations__, "true", "predicted", "seconds", *shares]
    return pd.DataFrame(rows, columns=columns)


def train_cell(
    cell: Cell, experiment: Experiment, given: Integers, methods: MethodSettings
) -> dict[str, Any]:
    """The test rows' true and predicted classes, and the share of wrong training labels."""
    clean, test = experiment.split(cell.split)
    noisy = clean.relabelled(given)
    wrong_share = float(np.mean(given != clean.labels))
    row = {"true": test.labels, "wrong_share": wrong_share, "seconds": 0.0}
    if cell.method.partition("+")[0] == "den":
        base = experiment.base(cell.split, cell.classifier, noisy, cell.seed)
        labels, kept = relabel(given, base["last"], base["shortened"], methods.den.confidence)
        noisy = noisy.relabelled(labels).take(kept)
        wrong_share = float(np.mean(noisy.labels != clean.labels[kept]))
        row |= {"denoised_wrong_share": wrong_share, "removed_share": 1 - kept.mean()}
        row["seconds"] = float(base["seconds"])
    fitted = _fit(cell, experiment, noisy, wrong_share, methods)
    return row | {"predicted": fitted["predicted"], "seconds": row["seconds"] + fitted["seconds"]}


def _fit(
    cell: Cell, experiment: Experiment, noisy: Products, wrong_share: float, methods: MethodSettings
) -> Arrays:
    cache, titles = experiment.cache, experiment.split(cell.split)[1].titles
    if cell.method in ("robust", "robust_fast"):
        embed = experiment.title_vectors if cell.method == "robust" else None
        return cache.call(fit_robust, methods.robust, embed, noisy, titles, cell.seed)
    # Predicting the training rows for DeN and SEAL would add half to a transformer's training.
    if cell.method == "base" and cell.classifier != "transformer":
        return experiment.base(cell.split, cell.classifier, noisy, cell.seed)
    name = cell.method.removeprefix("den+")
    method = resolve_name(name)() if "." in name else dict(methods, den=Base(), base=Base())[name]
    # Co-teaching+ alone is told how many of the labels that it gets are wrong.
    options: dict[str, Any] = {"noise_rate": wrong_share} if name == "ctp" else {}
    seconds = np.array(0.0)
    if name == "seal":
        base = experiment.base(cell.split, cell.classifier, noisy, cell.seed)
        options, seconds = {"average": base["mean"]}, base["seconds"]
    classifier = experiment.classifier(cell.classifier)
    fitted = cache.call(fit_and_predict, method, classifier, noisy, titles, cell.seed, options)
    return fitted | {"seconds": seconds + fitted["seconds"]}
