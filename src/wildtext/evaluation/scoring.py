"""Scores one model on the LoT-insts paper's three tasks (Section 4)."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from wildtext.common import metrics
from wildtext.common.errors import WildtextError
from wildtext.common.parameters import Parameters
from wildtext.evaluation.diagnostics import Diagnostics
from wildtext.evaluation.interface import ExtensibleModel, NameClassifier, OpenSetModel, Predictions
from wildtext.evaluation.new_classes import NEW_SUBSETS, SHOTS, support_and_queries

CLOSED_SUBSETS = ("overall", "many", "medium", "few")
OPEN_SUBSETS = ("overall", "frequent", "medium", "rare")
PREDICTION_COLUMNS = ("split", "subset", "text", "other", "label", "prediction", "confidence")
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

    def without(self, texts: set[str]) -> "HeldOut":
        """A pair goes if either of its strings does."""
        tables = (
            rows[~rows.filter(["text", "left", "right"]).isin(texts).any(axis="columns")]
            for rows in vars(self).values()
        )
        return HeldOut(*tables)


class Measure(BaseModel):
    """One figure, with its 95% bootstrap interval if it is a test's."""

    task: str
    subset: str
    metric: str
    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Measured:
    """What one figure is computed from: `metric(truth, answers)`, with an item for each row."""

    task: str
    subset: str
    metric: Callable[..., float]
    rows: pd.DataFrame
    truth: np.ndarray
    answers: np.ndarray

    @property
    def name(self) -> tuple[str, str, str]:
        return self.task, self.subset, self.metric.__name__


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
    settings: dict[str, Any] = {}  # every parameter behind the model
    left_out: int = 0  # held-out strings that some model had learnt from


def score_model(
    model: NameClassifier, data: HeldOut, settings: Evaluation, seed: int
) -> tuple[Scores, pd.DataFrame]:
    """The scores, and the predictions that they come from.

    The splits are `valid` and `test`, `open` and `known` for open-set classification, `pairs`, and
    `new` for the open set's classes once they are added to the model.
    """
    if data.test.empty:
        raise WildtextError("the test set is empty, since no class has strings enough to spare one")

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
    tables = [valid.assign(split="valid"), test.assign(split="test")]
    if isinstance(model, OpenSetModel):
        tables.append(mixed.assign(split=np.where(is_open, "open", "known")))
        if (verdicts := verify(model, data.osv_valid, data.osv_test)) is not None:
            tables.append(_pair_rows(data.osv_test, verdicts))
    else:
        tables.append(mixed[is_open].assign(split="open"))
    if isinstance(model, ExtensibleModel) and model.is_extensible:
        tables += _with_new_classes(model, data, seed)
    predictions = pd.concat(tables, ignore_index=True).reindex(columns=PREDICTION_COLUMNS)

    for each in measured(predictions):
        task, subset, metric = each.name
        value = each.metric(each.truth, each.answers)
        measure = Measure(task=task, subset=subset, metric=metric, value=value)
        if task != "valid":
            measure.low, measure.high = metrics.bootstrap_interval(
                each.metric, each.truth, each.answers, resamples=settings.resamples, seed=seed
            )
        scores.measures.append(measure)
        if each.task == "osc":
            scores.roc[each.subset] = _thinned(*metrics.roc_curve(each.truth, each.answers))
    return scores, predictions.astype({"other": "str"})


def measured(predictions: pd.DataFrame) -> Iterator[Measured]:
    """Each figure that these predictions have rows for."""
    valid, test, mixed, pairs, new = (
        predictions[predictions["split"].isin(splits)]
        for splits in (["valid"], ["test"], ["open", "known"], ["pairs"], ["new"])
    )
    for task, closed in (("csc", test), ("valid", valid)):
        truth, answers = metrics.encode(closed["label"].tolist(), closed["prediction"].tolist())
        for subset, rows in _subsets(closed, CLOSED_SUBSETS):
            for metric in (metrics.accuracy, metrics.macro_f1) if rows.any() else ():
                yield Measured(task, subset, metric, closed[rows], truth[rows], answers[rows])
    is_open, novelty = (mixed["split"] == "open").to_numpy(), -mixed["confidence"].to_numpy()
    for subset, rows in _subsets(mixed, OPEN_SUBSETS) if _varies(novelty) else ():
        if _varies(is_open[rows]):
            yield Measured("osc", subset, metrics.auc, mixed[rows], is_open[rows], novelty[rows])
    if len(pairs):
        same, verdicts = (
            (pairs[column] == "same").to_numpy() for column in ("label", "prediction")
        )
        yield Measured("osv", "overall", metrics.accuracy, pairs, same, verdicts)
    truth, answers = metrics.encode(new["label"].tolist(), new["prediction"].tolist())
    for subset, rows in _subsets(new, NEW_SUBSETS):
        if rows.any():
            yield Measured("new", subset, metrics.accuracy, new[rows], truth[rows], answers[rows])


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


def _with_new_classes(model: ExtensibleModel, data: HeldOut, seed: int) -> list[pd.DataFrame]:
    """Add the open set's classes all at once; `known` is the closed test after the largest step."""
    support, queries = support_and_queries(data.osc_test, seed)
    if queries.empty:
        return []
    tables = []
    for subset, shots in SHOTS.items():
        extended = model.with_classes({label: texts[:shots] for label, texts in support.items()})
        tables.append(_predict(extended, queries).assign(split="new", subset=subset))
    return [*tables, _predict(extended, data.test).assign(split="new", subset="known")]


def _pair_rows(pairs: pd.DataFrame, verdicts: np.ndarray) -> pd.DataFrame:
    label, prediction = (np.where(same, "same", "different") for same in (pairs["same"], verdicts))
    rows = pairs.rename(columns={"left": "text", "right": "other"})
    return rows.assign(split="pairs", subset="overall", label=label, prediction=prediction)


def _varies(scores: np.ndarray) -> bool:
    """Constant scores give an AUC of 0.5, which would be reported as if it were measured."""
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
