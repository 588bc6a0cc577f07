"""Fit the reranker's two passes, and calibrate the second."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from wildtext.matcher.compiled.arrays import Floats, Indices
from wildtext.matcher.rerank.exclusion import exclude
from wildtext.matcher.rerank.reranker import SECOND_LOOK_ABOVE, STANDING, Reranker, second_features
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.rerank.trees import Forest, fit_forest, sigmoid
from wildtext.matcher.retrain.labelling import LabelledCandidates

_PLAIN_BELOW, _PLAIN_SHARE = -1, 0.15


@dataclass(frozen=True)
class _Rows:
    """Training rows for one pass."""

    values: Floats
    truth: NDArray[np.bool_]
    weight: Floats
    fold: Indices
    options: dict[str, Any]

    def fit(self, without_fold: int = -1) -> Forest:
        rows = (self.fold != without_fold) & (self.weight > 0)
        return fit_forest(self.values[rows], self.truth[rows], self.weight[rows], **self.options)

    def out_of_fold(self) -> Floats:
        log_odds = np.zeros(len(self.truth), np.float32)
        for fold in np.unique(self.fold):
            held_out = self.fold == fold
            log_odds[held_out] = self.fit(fold).log_odds(self.values[held_out])
        return log_odds


def fit_reranker(
    lessons: Sequence[LabelledCandidates],
    is_typical: NDArray[np.bool_],
    settings: MatcherSettings,
    seed: int,
) -> tuple[Reranker, list[Floats]]:
    """Scale the confidences to the typical candidates. Also gives each candidate's
    cross-validated confidence."""
    first, second, chance = _both_passes(lessons, settings, seed)
    rows, log_odds = chance > SECOND_LOOK_ABOVE, second.out_of_fold()
    # Only matches that might be returned matter, and the many others would decide the line.
    weight = second.weight * is_typical[rows] * (log_odds > -2)
    line = LogisticRegression().fit(log_odds[:, None], second.truth, weight)
    slope, shift = np.float32(line.coef_[0, 0]), np.float32(line.intercept_[0])
    chance[rows] = sigmoid(slope * log_odds + shift)
    forest = second.fit()
    forest = forest._replace(leaf=slope * forest.leaf + shift / len(forest.leaf))
    reranker = Reranker(first.fit(), forest, np.array([*lessons[0].features.names, *STANDING]))
    parts = zip(lessons, _by_lesson(chance, lessons), strict=True)
    return reranker, [exclude(lesson.features.shortlists, part) for lesson, part in parts]


def _both_passes(
    lessons: Sequence[LabelledCandidates], settings: MatcherSettings, seed: int
) -> tuple[_Rows, _Rows, Floats]:
    values = np.concatenate([lesson.features.values for lesson in lessons])
    truth = np.concatenate([lesson.truth for lesson in lessons])
    weight = np.concatenate([lesson.weight for lesson in lessons])
    fold = np.concatenate([lesson.group for lesson in lessons]) % settings.folds

    # Most candidates are plainly wrong: a sample of those, weighted up, teaches as much.
    plain = ~truth & (values[:, lessons[0].features.names.index("promise")] < _PLAIN_BELOW)
    sampled = np.random.default_rng(seed).random(len(truth)) < _PLAIN_SHARE
    thinned = weight * np.where(plain, sampled / _PLAIN_SHARE, 1)
    options = {"trees": settings.first_trees, "learning_rate": 0.15, "seed": seed}
    first = _Rows(values, truth, thinned, fold, options)

    # The second pass must learn from first scores as fallible as those of new strings.
    chance = sigmoid(first.out_of_fold())
    parts = zip(lessons, _by_lesson(chance, lessons), strict=True)
    values = np.concatenate([second_features(each.features, part)[1] for each, part in parts])
    rows = chance > SECOND_LOOK_ABOVE
    options = {"trees": settings.second_trees, "learning_rate": 0.05, "feature_fraction": 0.1}
    options |= {"min_data_in_leaf": 12, "lambda_l2": 5.0}
    options |= {"extra_trees": True, "seed": seed}  # random thresholds resist wrong labels
    second = _Rows(values, truth[rows], weight[rows], fold[rows], options)
    return first, second, chance


def _by_lesson(chance: Floats, lessons: Sequence[LabelledCandidates]) -> list[Floats]:
    return np.split(chance, np.cumsum([len(lesson.truth) for lesson in lessons])[:-1])
