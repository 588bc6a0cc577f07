"""Two passes of trees: each candidate on its own merits, then beside its rivals' first scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from wildtext.common.errors import WildtextError
from wildtext.matcher.choose.exclusion import exclude
from wildtext.matcher.choose.features import Features
from wildtext.matcher.choose.rivals import RIVALS, rivals
from wildtext.matcher.choose.settings import MatcherSettings
from wildtext.matcher.choose.trees import Forest, fit_forest, sigmoid
from wildtext.matcher.compiled.arrays import Floats, Indices

_SECOND_LOOK_ABOVE = 0.01
_PLAIN_BELOW, _PLAIN_SHARE = 0.6, 0.2
_STANDING = ["first_chance", *(f"likely_{name}" for name in RIVALS.names or ())]


class Chooser(NamedTuple):
    first: Forest
    second: Forest
    feature_names: NDArray[np.str_]  # of the second pass; those of the first are their beginning

    def confidence(self, features: Features) -> Floats:
        """The chance that each candidate is among the institutions that its string names."""
        first, second = self._for_columns([*features.names, *_STANDING])
        values = np.ascontiguousarray(features.values)
        chance = sigmoid(first.log_odds(values))
        open_rows, values = _second_features(replace(features, values=values), chance)
        chance[open_rows] = sigmoid(second.log_odds(values))
        return exclude(features.shortlists, chance)

    def _for_columns(self, names: list[str]) -> list[Forest]:
        """The trees find their features by name, so that a new one disturbs no stored trees."""
        columns = {name: column for column, name in enumerate(names)}
        try:
            column = np.array([columns[name] for name in self.feature_names.tolist()], np.uint16)
        except KeyError as error:
            raise WildtextError(
                f"the trees use the feature {error}, which this release lacks; fit them again"
            ) from error
        return [
            each._replace(feature=column.take(each.feature, mode="clip"))
            for each in (self.first, self.second)
        ]


@dataclass(frozen=True)
class LabelledCandidates:
    """Candidates with their truth, and how much each counts."""

    features: Features
    truth: NDArray[np.bool_]
    weight: Floats
    group: Indices  # versions of one string share a group, and so a fold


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


def fit_chooser(
    lessons: Sequence[LabelledCandidates],
    is_typical: NDArray[np.bool_],
    settings: MatcherSettings,
    seed: int,
) -> tuple[Chooser, list[Floats]]:
    """Scale the confidences to the typical candidates. Also gives each candidate's
    cross-validated confidence."""
    from sklearn.linear_model import LogisticRegression

    first, second, chance = _both_passes(lessons, settings, seed)
    rows, log_odds = chance > _SECOND_LOOK_ABOVE, second.out_of_fold()
    # Only matches that might be returned matter, and the many others would decide the line.
    weight = second.weight * is_typical[rows] * (log_odds > -2)
    line = LogisticRegression().fit(log_odds[:, None], second.truth, weight)
    slope, shift = np.float32(line.coef_[0, 0]), np.float32(line.intercept_[0])
    chance[rows] = sigmoid(slope * log_odds + shift)
    forest = second.fit()
    forest = forest._replace(leaf=slope * forest.leaf + shift / len(forest.leaf))
    chooser = Chooser(first.fit(), forest, np.array([*lessons[0].features.names, *_STANDING]))
    parts = zip(lessons, _by_lesson(chance, lessons), strict=True)
    return chooser, [exclude(lesson.features.shortlists, part) for lesson, part in parts]


def _both_passes(
    lessons: Sequence[LabelledCandidates], settings: MatcherSettings, seed: int
) -> tuple[_Rows, _Rows, Floats]:
    values = np.concatenate([lesson.features.values for lesson in lessons])
    truth = np.concatenate([lesson.truth for lesson in lessons])
    weight = np.concatenate([lesson.weight for lesson in lessons])
    fold = np.concatenate([lesson.group for lesson in lessons]) % settings.folds

    # Most candidates are plainly wrong: a sample of those, weighted up, teaches as much.
    plain = ~truth & (values[:, lessons[0].features.names.index("score")] < _PLAIN_BELOW)
    sampled = np.random.default_rng(seed).random(len(truth)) < _PLAIN_SHARE
    thinned = weight * np.where(plain, sampled / _PLAIN_SHARE, 1)
    options = {"trees": settings.first_trees, "learning_rate": 0.15, "seed": seed}
    first = _Rows(values, truth, thinned, fold, options)

    # The second pass must learn from first scores as fallible as those of new strings.
    chance = sigmoid(first.out_of_fold())
    parts = zip(lessons, _by_lesson(chance, lessons), strict=True)
    values = np.concatenate([_second_features(each.features, part)[1] for each, part in parts])
    rows = chance > _SECOND_LOOK_ABOVE
    options = {"trees": settings.second_trees, "learning_rate": 0.06, "feature_fraction": 0.2}
    options |= {"extra_trees": True, "seed": seed}  # random thresholds resist wrong labels
    second = _Rows(values, truth[rows], weight[rows], fold[rows], options)
    return first, second, chance


def _by_lesson(chance: Floats, lessons: Sequence[LabelledCandidates]) -> list[Floats]:
    return np.split(chance, np.cumsum([len(lesson.truth) for lesson in lessons])[:-1])


def _second_features(features: Features, chance: Floats) -> tuple[Indices, Floats]:
    open_rows = np.flatnonzero(chance > _SECOND_LOOK_ABOVE)
    standing = structured_to_unstructured(rivals(features.shortlists, chance)[open_rows])
    return open_rows, np.column_stack([features.values[open_rows], chance[open_rows], standing])
