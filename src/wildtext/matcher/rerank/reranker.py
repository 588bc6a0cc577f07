"""Two passes of trees: each candidate on its own merits, then beside its rivals' first scores."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildtext.common.errors import WildtextError
from wildtext.matcher.compiled.arrays import Floats, Indices
from wildtext.matcher.rerank.exclusion import exclude
from wildtext.matcher.rerank.features import Features
from wildtext.matcher.rerank.rivals import RIVALS, rivals
from wildtext.matcher.rerank.trees import Forest, sigmoid

SECOND_LOOK_ABOVE = 0.01
STANDING = ["first_chance", *(f"likely_{name}" for name in RIVALS.names or ())]


class Reranker(NamedTuple):
    first: Forest
    second: Forest
    feature_names: NDArray[np.str_]  # of the second pass; those of the first are their beginning

    def confidence(self, features: Features) -> Floats:
        """The chance that each candidate is among the institutions that its string names."""
        first, second = self._for_columns([*features.names, *STANDING])
        values = np.ascontiguousarray(features.values)
        chance = sigmoid(first.log_odds(values))
        open_rows, values = second_features(replace(features, values=values), chance)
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


def second_features(features: Features, chance: Floats) -> tuple[Indices, Floats]:
    open_rows = np.flatnonzero(chance > SECOND_LOOK_ABOVE)
    standing = rivals(features.shortlists, chance).view(np.float32).reshape(-1, len(STANDING) - 1)
    return open_rows, np.column_stack(
        [features.values[open_rows], chance[open_rows], standing[open_rows]]
    )
