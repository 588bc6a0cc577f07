"""Fit the two passes for lists: from nothing for the shipped trees, or on top of those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wildtext.matcher.boosting.fitting import TrainingRows
from wildtext.matcher.boosting.trees import Features, Forest
from wildtext.matcher.compiled.arrays import Floats, Indices, ranks
from wildtext.matcher.rerank.lists import finalists
from wildtext.matcher.rerank.reranker import Passes
from wildtext.matcher.rerank.scored import Scored
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.train.labels import Answer

_FIRST = {"learning_rate": 0.15, "feature_fraction": 0.2}
_SECOND = {"learning_rate": 0.08, "feature_fraction": 0.1, "extra_trees": True}
_BOTH = {"bin_construct_sample_cnt": 10_000, "max_bin": 31}
_HARD_NEGATIVES, _EASY_SHARE = 3, 0.15


@dataclass(frozen=True)
class TrainingCandidates:
    """The candidates of some queries. The other fields have an entry for each query."""

    candidates: Scored
    truth: Sequence[Answer]
    group: Indices  # queries of one group are held out together
    weight: Floats


def fit_list_trees(
    batches: Sequence[TrainingCandidates], settings: MatcherSettings, seed: int, base: Passes | None
) -> tuple[Passes, list[tuple[Scored, Floats]]]:
    """Also gives each batch's finalists, with their out-of-fold log-odds."""

    def fit(rows: TrainingRows, onto: Forest | None) -> tuple[Forest, Iterator[Floats]]:
        forest, log_odds = rows.calibrated() if onto is None else rows.refine(onto)
        ends = np.cumsum([len(batch.candidates.string) for batch in batches])
        return forest, iter(np.split(log_odds, ends[:-1]))

    rows = _rows(batches, settings.folds, _FIRST | {"trees": settings.first_trees, "seed": seed})
    place = [ranks(each.candidates.string, each.candidates.features["blend"]) for each in batches]
    rows = rows.thinned(np.concatenate(place) >= _HARD_NEGATIVES, _EASY_SHARE)
    first, log_odds = fit(rows, base.first if base else None)
    # The second pass learns from out-of-fold first scores, as fallible as those of new strings.
    batches = [replace(b, candidates=finalists(b.candidates, next(log_odds))) for b in batches]
    rows = _rows(batches, settings.folds, _SECOND | {"trees": settings.second_trees, "seed": seed})
    second, log_odds = fit(rows, base.second if base else None)
    return Passes(first, second), [(batch.candidates, next(log_odds)) for batch in batches]


def _rows(
    batches: Sequence[TrainingCandidates], folds: int, options: dict[str, Any]
) -> TrainingRows:
    truth = [
        record in batch.truth[string]
        for batch in batches
        for string, record in zip(batch.candidates.string, batch.candidates.record, strict=True)
    ]
    return TrainingRows(
        Features.stacked([batch.candidates.features for batch in batches]),
        np.array(truth, bool),
        np.concatenate([batch.weight[batch.candidates.string] for batch in batches]),
        np.concatenate([batch.group[batch.candidates.string] for batch in batches]) % folds,
        _BOTH | options,
    )
