"""Score mentions in two passes: each candidate alone, then beside its rivals' first scores."""

from typing import NamedTuple

import numpy as np

from wildtext.matcher.boosting.trees import Features, Forest, sigmoid
from wildtext.matcher.compiled.arrays import Floats, Indices
from wildtext.matcher.rerank.exclusion import exclude
from wildtext.matcher.rerank.rivals import RIVALS, Shortlists, rivals

SECOND_PASS_ABOVE = 0.01
_STANDING = ["first_chance", *(f"likely_{name}" for name in RIVALS.names or ())]


class Passes(NamedTuple):
    first: Forest
    second: Forest


def mention_confidence(trees: Passes, features: Features, shortlists: Shortlists) -> Floats:
    """The chance that each candidate is among the institutions that its string names."""
    chance = sigmoid(trees.first.log_odds(features))
    rows, second = second_features(features, shortlists, chance)
    chance[rows] = sigmoid(trees.second.log_odds(second))
    return exclude(shortlists, chance)


def second_features(
    features: Features, shortlists: Shortlists, chance: Floats
) -> tuple[Indices, Features]:
    rows = np.flatnonzero(chance > SECOND_PASS_ABOVE)
    standing = rivals(shortlists, chance).view(np.float32).reshape(-1, len(_STANDING) - 1)
    added = Features(_STANDING, np.column_stack([chance[rows], standing[rows]]))
    return rows, features.take(rows).beside(added)
