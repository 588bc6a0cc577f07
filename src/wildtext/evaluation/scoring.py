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
from wildtext.evaluation.diagnostics import Diagnostics
from wildtext.evaluation.interface import NameClassifier, OpenSetModel, Predictions

CLOSED_SUBSETS = ("overall", "many", "medium", "few")
OPEN_SUBSETS = ("overall", "frequent", "medium", "rare")
PREDICTION_COLUMNS = ("split", "subset", "text", "label", "prediction", "confidence")
_ROC_POINTS = 400


class Evaluation(Parameters):
    resamples: int = Field(default=1000, ge=1)
    mistakes_shown: int = Field(default=4, ge=0)


@dataclass(frozen=True)
class HeldOut:
    """The strings that no model has trained on."""

    valid: pd.DataFrame  # text, label, subset
    test: pd.DataFrame  # the same
    osc_test: pd.DataFrame  # text, label, is_open, subset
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
    diagnostics: Diagnostics | None = None
    strings_per_second: float
    description: str = ""
    training_seconds: float = 0.0
    sources: list[str] = []


def score_model(
    model: NameClassifier, data: HeldOut, settings: Evaluation, seed: int
) -> tuple[Scores, pd.DataFrame]:
    """The scores, and the predictions for the splits `valid`, `test` and `open`."""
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
    valid, mixed = _predict(model, data.valid), _predict(model, data.osc_test)
    is_open = mixed["is_open"].to_numpy(dtype=bool)
    started = time.perf_counter()
    test = _predict(model, data.test)
    scores = Scores(
        measures=[],
        strings_per_second=len(test) / (time.perf_counter() - started),
        description=getattr(model, "description", ""),
        # Errors are shown from the validation set, so that nobody tunes on test strings.
        mistakes=_mistakes(valid, settings.mistakes_shown, seed),
        diagnostics=None if valid.empty else Diagnostics.of(valid, mixed[is_open]),
    )
    splits = {"valid": valid, "test": test, "open": mixed[is_open]}
    predictions = pd.concat(rows.assign(split=split) for split, rows in splits.items())

    truth, answers = metrics.encode(test["label"].tolist(), test["prediction"].tolist())
    for subset, rows in _subsets(test, CLOSED_SUBSETS):
        for metric in (metrics.accuracy, metrics.macro_f1):
            scores.measures += measure("csc", subset, metric, truth[rows], answers[rows])
    if isinstance(model, OpenSetModel):
        doubt = -mixed["confidence"].to_numpy()
        for subset, rows in _subsets(mixed, OPEN_SUBSETS) if _varies(doubt) else ():
            if area := measure("osc", subset, metrics.auc, is_open[rows], doubt[rows]):
                scores.measures += area
                scores.roc[subset] = _thinned(*metrics.roc_curve(is_open[rows], doubt[rows]))
        if (verdicts := verify(model, data.osv_valid, data.osv_test)) is not None:
            same = data.osv_test["same"]
            scores.measures += measure("osv", "overall", metrics.accuracy, same, verdicts)
    return scores, predictions.reindex(columns=PREDICTION_COLUMNS).reset_index(drop=True)


def verify(model: OpenSetModel, valid: pd.DataFrame, test: pd.DataFrame) -> np.ndarray | None:
    """Whether each test pair is one institution, by the threshold that is best on `valid`.

    None without pairs, or for a model that puts every pair at one distance.
    """
    if valid.empty or test.empty:
        return None
    valid_distances, test_distances = (
        np.asarray(model.distances(pairs["left"].tolist(), pairs["right"].tolist()), dtype=float)
        for pairs in (valid, test)
    )
    if not _varies(valid_distances):
        return None
    return test_distances <= metrics.best_threshold(valid["same"], valid_distances)


def _predict(model: NameClassifier, rows: pd.DataFrame) -> pd.DataFrame:
    found = model.predict(rows["text"].tolist()) if len(rows) else Predictions([], np.zeros(0))
    return rows.assign(
        prediction=pd.array(found.labels, dtype="str"),
        confidence=np.asarray(found.confidence, dtype=float),
    )


def _varies(scores: np.ndarray) -> bool:
    """One score for everything ranks nothing, and would pass for a measured 0.5."""
    return len(np.unique(scores)) > 1


def _subsets(rows: pd.DataFrame, names: tuple[str, ...]) -> Iterator[tuple[str, np.ndarray]]:
    for name in names:
        yield name, ((rows["subset"] == name) | (name == "overall")).to_numpy(dtype=bool)


def _mistakes(valid: pd.DataFrame, shown: int, seed: int) -> list[Mistake]:
    wrong = valid[valid["prediction"] != valid["label"]].rename(columns={"prediction": "predicted"})
    shuffled = wrong.sort_values("text").sample(frac=1, random_state=seed)
    return [
        Mistake.model_validate(row)
        for subset in CLOSED_SUBSETS[1:]
        for row in shuffled[shuffled["subset"] == subset].head(shown).to_dict("records")
    ]


def _thinned(false_rate: np.ndarray, true_rate: np.ndarray) -> tuple[list[float], list[float]]:
    kept = np.unique(np.linspace(0, len(false_rate) - 1, _ROC_POINTS).round().astype(int))
    return false_rate[kept].round(4).tolist(), true_rate[kept].round(4).tolist()
