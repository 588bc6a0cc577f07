"""Scores one model on the LoT-insts paper's three tasks (Section 4)."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel, Field

from wildtext.common import metrics
from wildtext.common.errors import WildtextError
from wildtext.common.parameters import Parameters
from wildtext.evaluation.interface import NameClassifier, OpenSetModel

CLOSED_SUBSETS = ("overall", "many", "medium", "few")
OPEN_SUBSETS = ("overall", "frequent", "medium", "rare")
_ROC_POINTS = 400
_TRIED_FOR_MISTAKES = 100


class Evaluation(Parameters):
    resamples: int = Field(default=1000, ge=1)
    mistakes_shown: int = Field(default=4, ge=0)


@dataclass(frozen=True)
class HeldOut:
    """The strings that no model has trained on."""

    valid: pd.DataFrame  # text, label, subset
    test: pd.DataFrame  # the same
    osc_test: pd.DataFrame  # text, is_open, subset
    osv_valid: pd.DataFrame  # left, right, same
    osv_test: pd.DataFrame  # the same


class Measure(BaseModel):
    """One figure with its 95% bootstrap interval."""

    task: str
    subset: str
    metric: str
    value: float
    low: float
    high: float


class Mistake(BaseModel):
    subset: str
    text: str
    label: str
    predicted: str


class Scores(BaseModel):
    """A figure that has no strings to be measured on is left out."""

    measures: list[Measure]
    roc: dict[str, tuple[list[float], list[float]]] = {}
    mistakes: list[Mistake] = []
    strings_per_second: float
    description: str = ""
    training_seconds: float = 0.0
    sources: list[str] = []


def score_model(model: NameClassifier, data: HeldOut, settings: Evaluation, seed: int) -> Scores:
    if data.test.empty:
        raise WildtextError("the test set is empty, since no class has strings enough to spare one")

    def measure(task: str, subset: str, metric: Callable, *arrays: ArrayLike) -> list[Measure]:
        if np.isnan(value := metric(*arrays)):
            return []
        low, high = metrics.bootstrap_interval(
            metric, *arrays, resamples=settings.resamples, seed=seed
        )
        name = metric.__name__
        return [Measure(task=task, subset=subset, metric=name, value=value, low=low, high=high)]

    # First, so that whatever a model loads or compiles on first use is not timed.
    mistakes = list(_mistakes(model, data.valid, settings.mistakes_shown, seed))
    started = time.perf_counter()
    predicted = model.predict(data.test["text"].tolist()).labels
    scores = Scores(
        measures=[],
        mistakes=mistakes,
        strings_per_second=len(predicted) / (time.perf_counter() - started),
        description=getattr(model, "description", ""),
    )
    truth, answers = metrics.encode(data.test["label"].tolist(), predicted)
    for subset, rows in _subsets(data.test, CLOSED_SUBSETS):
        for metric in (metrics.accuracy, metrics.macro_f1):
            scores.measures += measure("csc", subset, metric, truth[rows], answers[rows])
    if not isinstance(model, OpenSetModel):
        return scores

    if not data.osc_test.empty:
        is_open = data.osc_test["is_open"].to_numpy(dtype=bool)
        doubt = -model.predict(data.osc_test["text"].tolist()).confidence
        for subset, rows in _subsets(data.osc_test, OPEN_SUBSETS):
            if area := measure("osc", subset, metrics.auc, is_open[rows], doubt[rows]):
                scores.measures += area
                scores.roc[subset] = _thinned(*metrics.roc_curve(is_open[rows], doubt[rows]))
    if not data.osv_valid.empty and not data.osv_test.empty:
        verdicts = verify(model, data.osv_valid, data.osv_test)
        scores.measures += measure(
            "osv", "overall", metrics.accuracy, data.osv_test["same"], verdicts
        )
    return scores


def verify(model: OpenSetModel, valid: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    """Whether each test pair is one institution, by the threshold that is best on `valid`."""
    valid_distances, test_distances = (
        model.distances(pairs["left"].tolist(), pairs["right"].tolist()) for pairs in (valid, test)
    )
    threshold = metrics.best_threshold(valid["same"], valid_distances)
    return np.asarray(test_distances, dtype=float) <= threshold


def _subsets(rows: pd.DataFrame, names: tuple[str, ...]) -> Iterator[tuple[str, np.ndarray]]:
    for name in names:
        yield name, ((rows["subset"] == name) | (name == "overall")).to_numpy(dtype=bool)


def _mistakes(
    model: NameClassifier, valid: pd.DataFrame, shown: int, seed: int
) -> Iterator[Mistake]:
    """A few from each subset of the validation set, so that nobody tunes on test strings."""
    shuffled = valid.sort_values("text").sample(frac=1, random_state=seed)
    for subset in CLOSED_SUBSETS[1:]:
        rows = shuffled[shuffled["subset"] == subset].head(_TRIED_FOR_MISTAKES)
        if not rows.empty:
            rows = rows.assign(predicted=model.predict(rows["text"].tolist()).labels)
            wrong = rows[rows["predicted"] != rows["label"]].head(shown)
            yield from map(Mistake.model_validate, wrong.to_dict("records"))


def _thinned(false_rate: np.ndarray, true_rate: np.ndarray) -> tuple[list[float], list[float]]:
    kept = np.unique(np.linspace(0, len(false_rate) - 1, _ROC_POINTS).round().astype(int))
    return false_rate[kept].round(4).tolist(), true_rate[kept].round(4).tolist()
