"""Trees that correct a first guess, so that a table too small to grow any still gives a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wildtext.matcher.compiled.arrays import Floats, Indices
from wildtext.matcher.rerank.trees import Forest, fit_forest

Features = dict[str, Floats]
Mask = NDArray[np.bool_]

GUESS = "guess"  # the feature that holds the log-odds which the trees add to
_FEWEST_OF_A_KIND = 30  # right rows, and wrong ones, that trees can learn from
_NO_TREES = Forest(np.zeros((1, 1), np.uint16), np.zeros((1, 1), "f4"), np.zeros((1, 2), "f4"))


class Pass(NamedTuple):
    forest: Forest
    feature_names: NDArray[np.str_]

    def log_odds(self, features: Features) -> Floats:
        return features[GUESS] + self.forest.log_odds(_table(features, self.feature_names.tolist()))


@dataclass(frozen=True)
class TrainingRows:
    names: list[str]
    values: Floats
    truth: Mask
    weight: Floats

    @classmethod
    def of(cls, features: Sequence[Features], truth: Mask, weight: Floats | None = None) -> Self:
        names = list(features[0])
        values = np.concatenate([_table(part, names) for part in features])
        return cls(names, values, truth, np.ones(len(truth), "f4") if weight is None else weight)

    def fit(self, among: Mask | bool = True, **options: Any) -> Pass:
        rows, forest = among & (self.weight > 0), _NO_TREES
        values, truth = self.values[rows], self.truth[rows]
        if min(truth.sum(), (~truth).sum()) >= _FEWEST_OF_A_KIND:
            guess = values[:, self.names.index(GUESS)].copy()
            forest = fit_forest(values, truth, self.weight[rows], offset=guess, **options)
        return Pass(forest, np.array(self.names))

    def out_of_fold(self, folds: Indices, **options: Any) -> Floats:
        log_odds = self.values[:, self.names.index(GUESS)].copy()
        for own in (folds == fold for fold in np.unique(folds)):
            log_odds[own] += self.fit(~own, **options).forest.log_odds(self.values[own])
        return log_odds


def _table(features: Features, names: Sequence[str]) -> Floats:
    return np.stack([features[name] for name in names], dtype=np.float32).T
