"""Run one cell of the grid, or find it finished."""

import time
from dataclasses import asdict
from typing import Any

import numpy as np

from wildtext.common.metrics import macro_f1
from wildtext.common.recording import record, trial
from wildtext.products.arrays import Integers
from wildtext.products.data import Products
from wildtext.products.study.bench import Bench
from wildtext.products.study.classifiers.interface import Model
from wildtext.products.study.methods.base import train_base
from wildtext.products.study.settings import Cell


def finish_cell(cell: Cell, bench: Bench) -> dict[str, Any]:
    """The cell's row of results. It is run only if none is stored for these data and settings."""
    identity = cell_identity(cell, bench)
    stored = bench.store.find("cells", identity)
    if stored is None:
        with trial(str(cell), asdict(cell)):
            measures = _measure(cell, bench)
            record(measures)
        arrays = {name: np.array(value) for name, value in measures.items()}
        stored = bench.store.keep("cells", identity, arrays)
    return asdict(cell) | {name: float(value) for name, value in stored.items()}


def cell_identity(cell: Cell, bench: Bench) -> Any:
    """All that the result depends on and no more, so that a change reruns only its own cells."""
    settings = bench.settings
    steps = cell.method.removesuffix("_fast").split("+")
    return (
        asdict(cell),
        bench.products.fingerprint,
        (settings.test_share, settings.split_seed),
        bench.noise_identity(cell.noise),
        None if steps == ["robust"] else bench.classifier_identity(cell.classifier),
        [getattr(settings.methods, step) for step in steps if step != "base"],
        settings.encoder if cell.method == "robust" else None,
    )


def _measure(cell: Cell, bench: Bench) -> dict[str, float]:
    clean, test = bench.split(cell.split)
    makes_noise = cell.classifier == bench.settings.noise.classifier
    if makes_noise and cell.noise == "none" and cell.method == "base":
        model = bench.clean_model(cell.split, cell.classifier, cell.seed)
        score = macro_f1(test.labels, model["test"])
        return {"wrong_share": 0.0, "seconds": float(model["seconds"]), "macro_f1": score}
    noisy = clean.relabelled(bench.noisy_labels(cell.split, cell.noise, cell.rate, cell.seed))
    measures = {"wrong_share": np.mean(noisy.labels != clean.labels)}
    if cell.method == "robust" and bench.settings.encoder:
        bench.embed([])  # Made once for the whole grid, so it is no part of a cell's time.
    started = time.perf_counter()
    if cell.method.startswith("den"):
        classifier = bench.classifier(cell.classifier)
        labels, kept = bench.settings.methods.den.denoise(classifier, noisy, cell.seed)
        noisy = noisy.relabelled(labels).take(kept)
        measures["denoised_wrong_share"] = np.mean(noisy.labels != clean.labels[kept])
        measures["removed_share"] = 1 - kept.mean()
    predicted = _train_and_predict(cell, bench, noisy, test.titles)
    measures["seconds"] = time.perf_counter() - started
    measures["macro_f1"] = macro_f1(test.labels, predicted)
    return {name: float(value) for name, value in measures.items()}


def _train_and_predict(
    cell: Cell, bench: Bench, noisy: Products, titles: tuple[str, ...]
) -> Integers:
    """Only noisy labels come this far, and only Co-teaching+ is told their rate."""
    methods = bench.settings.methods
    if cell.method.startswith("robust"):
        from wildtext.products.robust.training import train_robust

        embed = bench.embed if cell.method == "robust" and bench.settings.encoder else None
        robust, _ = train_robust(noisy, embed, methods.robust, cell.seed)
        return robust.predict(titles, embed).best()
    classifier = bench.classifier(cell.classifier)
    model: Model
    match cell.method.removeprefix("den+"):
        case "seal":
            model = methods.seal.train(classifier, noisy, cell.seed)
        case "plc":
            model = methods.plc.train(classifier, noisy, cell.seed)
        case "ctp":
            model = methods.ctp.train(classifier, noisy, cell.seed, cell.rate)
        case _:
            model = train_base(classifier, noisy, cell.seed)
    return model(titles).argmax(axis=1)
