"""The one HTML report on a corpus and every model scored on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from wildtext.common.pages import render
from wildtext.evaluation.comparison import COLUMNS, SYNTHETIC, Results
from wildtext.evaluation.methods import REGISTRY, method
from wildtext.evaluation.new_classes import NEW_SUBSETS
from wildtext.evaluation.published import published_table
from wildtext.evaluation.scoring import CLOSED_SUBSETS, Scores


@dataclass(frozen=True)
class Corpus:
    ingested: pd.DataFrame
    funnel: pd.DataFrame
    losses: pd.DataFrame | None
    table3: pd.DataFrame
    names: Mapping[str, str]
    changes: str | None


def html_report(
    results: Results,
    corpus: Corpus,
    figure3: Figure,
    figure6: Figure,
    public_sets: pd.DataFrame,
    claims: pd.DataFrame,
) -> str:
    rows = [_row(results, model) for model in results.scores]
    return render(
        "wildtext.evaluation",
        "report.html",
        synthetic=SYNTHETIC,
        sources=results.sources,
        subsets=CLOSED_SUBSETS,
        groups=[
            (group, list(members)) for group, members in groupby(rows, lambda row: row["group"])
        ],
        unscored=results.unscored,
        left_out=max(scores.left_out for scores in results.scores.values()),
        pretrained_on_tests=any(
            scores.settings.get("pretraining.strings") == "all"
            for scores in results.scores.values()
        ),
        claims=claims,
        new_classes=_new_classes(results),
        published=published_table(),
        corpus=corpus,
        figure3=figure3,
        figure6=figure6,
        public_sets=public_sets,
        errors=[
            (method(model).title, scores.diagnostics, _mistakes(scores, corpus.names))
            for model, scores in results.scores.items()
            if scores.diagnostics
        ],
    )


def _row(results: Results, model: str) -> dict[str, Any]:
    scores, cells = results.scores[model], []
    rivals = [name for name in results.scores if method(name).group != REGISTRY]
    for column in COLUMNS:
        measure = results.find(model, *column)
        values = [found.value for name in rivals if (found := results.find(name, *column))]
        best = model in rivals and measure is not None and measure.value == max(values)
        cells.append({"measure": measure, "best": best, "is_area": column[1] == "auc"})
    return {
        **method(model)._asdict(),
        "model": model,
        "description": scores.description,
        "cells": cells,
        "training": _duration(scores.training_seconds),
        "speed": f"{scores.strings_per_second:,.0f}",
    }


def _new_classes(results: Results) -> pd.DataFrame:
    rows = []
    for model in results.scores:
        found = [results.find(model, "new", "accuracy", subset) for subset in NEW_SUBSETS]
        if all(found):
            rows.append([method(model).title, *(f"{100 * one.value:.1f}" for one in found if one)])
    return pd.DataFrame(rows, columns=["Method", "1 string", "3", "5", "Closed test afterwards"])


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _mistakes(scores: Scores, names: Mapping[str, str]) -> pd.DataFrame:
    def name(label: str) -> str:
        return names.get(label, label) or "(no answer)"

    return pd.DataFrame(
        [
            (wrong.subset, wrong.text, name(wrong.label), name(wrong.predicted))
            for wrong in scores.mistakes
        ],
        columns=["Subset", "String", "Label", "Predicted"],
    )
