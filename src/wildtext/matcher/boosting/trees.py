"""Boosted trees as plain arrays. LightGBM fits them, but takes a second to import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wildtext.common.errors import WildtextError
from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Floats, Rows

_DEPTH = 6
_BLOCK = 1024  # rows that go through the trees together, while their features are in the cache


@dataclass(frozen=True)
class Features:
    """A table of numbers with named columns. A column after the first may be one value for all.

    It is stored by column, as it is written and as the trees read it.
    """

    names: list[str]
    values: Floats

    @classmethod
    def of(cls, columns: Mapping[str, Rows]) -> Self:
        values = np.empty((len(columns), len(next(iter(columns.values())))), np.float32)
        for row, column in zip(values, columns.values(), strict=True):
            row[:] = column
        return cls(list(columns), values.T)

    @classmethod
    def stacked(cls, parts: Sequence["Features"]) -> Self:
        return cls(parts[0].names, np.concatenate([part.values for part in parts]))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)]

    def take(self, rows: Rows) -> "Features":
        return Features(self.names, self.values.T[:, rows].T)

    def beside(self, other: "Features") -> "Features":
        return Features(self.names + other.names, np.vstack([self.values.T, other.values.T]).T)


class Forest(NamedTuple):
    """Complete binary trees, one a row. The children of node `i` are `2i + 1` and `2i + 2`."""

    feature: NDArray[np.uint16]  # a position in `names`
    threshold: Floats
    leaf: Floats
    names: NDArray[np.str_]

    def checked(self) -> "Forest":
        """ValueError unless these are whole trees, since the compiled loop checks no bounds."""
        leaves = (len(self.leaf), 2**_DEPTH)
        inner = (leaves[0], leaves[1] - 1)
        layout = [(part.shape, part.dtype) for part in self[:3]]
        if layout != [(inner, np.uint16), (inner, np.float32), (leaves, np.float32)]:
            raise ValueError("not trees")
        if self.feature.max(initial=0) >= len(self.names):
            raise ValueError("a feature has no name")
        return self

    def log_odds(self, features: Features) -> Floats:
        columns, total = np.ascontiguousarray(features.values.T), np.zeros(len(features), "f4")
        feature, scratch = self._columns(features.names), np.empty(_BLOCK, np.int32)
        _add_trees(feature, self.threshold, self.leaf, columns, scratch, total)
        return total

    def scaled(self, slope: float, shift: float = 0.0) -> "Forest":
        return self._replace(leaf=(slope * self.leaf + shift / len(self.leaf)).astype(np.float32))

    def plus(self, more: "Forest") -> "Forest":
        """One forest that adds the log-odds of both. `more` names all of this one's features."""
        feature = np.concatenate([self._columns(more.names.tolist()), more.feature])
        threshold = np.concatenate([self.threshold, more.threshold])
        return Forest(feature, threshold, np.concatenate([self.leaf, more.leaf]), more.names)

    def _columns(self, names: list[str]) -> NDArray[np.uint16]:
        """Features are found by name, so that adding one does not disturb stored trees."""
        columns = {name: column for column, name in enumerate(names)}
        try:
            found = np.array([columns[name] for name in self.names.tolist()], np.uint16)
        except KeyError as error:
            raise WildtextError(
                f"the trees use the feature {error}, which this release lacks; fit them again"
            ) from error
        return found[self.feature]


def sigmoid(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds.clip(-60, 60)))


def fit_forest(
    features: Features,
    truth: NDArray[np.bool_],
    weight: Floats,
    trees: int,
    offset: Floats | None = None,
    **settings: Any,
) -> Forest:
    """The trees add to the log-odds in `offset`, if there are any."""
    import lightgbm

    settings = {
        "objective": "binary",
        "max_depth": _DEPTH,
        "num_leaves": 31,
        "learning_rate": 0.08,
        "min_data_in_leaf": 20,
        "lambda_l2": 10.0,
        "feature_fraction": 0.35,
        "max_bin": 63,
        "use_missing": False,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbosity": -1,
    } | settings
    data = lightgbm.Dataset(
        features.values, truth, weight=weight, init_score=offset, params=settings
    )
    fitted = lightgbm.train(settings, data, trees).dump_model()["tree_info"]
    inner = 2**_DEPTH - 1
    forest = Forest(
        np.zeros((len(fitted), inner), np.uint16),
        np.zeros((len(fitted), inner), np.float32),
        np.zeros((len(fitted), inner + 1), np.float32),
        np.array(features.names),
    )
    for number, tree in enumerate(fitted):
        _lay_out(tree["tree_structure"], 0, *(part[number] for part in forest[:3]))
    return forest


def _lay_out(node: dict[str, Any], at: int, feature: Any, threshold: Any, leaf: Any) -> None:
    if at >= len(feature):
        leaf[at - len(feature)] = node["leaf_value"]
        return
    if "split_feature" in node:
        feature[at], threshold[at] = node["split_feature"], node["threshold"]
    # A shallow leaf is copied down both sides.
    _lay_out(node.get("left_child", node), 2 * at + 1, feature, threshold, leaf)
    _lay_out(node.get("right_child", node), 2 * at + 2, feature, threshold, leaf)


@kernel
def _add_trees(
    feature: NDArray[np.uint16],
    threshold: Floats,
    leaf: Floats,
    columns: Floats,
    at: NDArray[np.int32],
    total: Floats,
) -> None:
    """Each node is tested for a whole block of rows, which vectorises where a walk does not.

    `at` has the leftmost leaf that each row may still reach, and so the node that it is in.
    """
    for start in range(0, len(total), _BLOCK):
        sums = total[start : start + _BLOCK]
        for tree in range(len(feature)):
            for row in range(len(sums)):
                at[row] = 0
            left, width = 0, 2**_DEPTH
            for node in range(feature.shape[1]):
                if _splits(leaf, tree, left, width):
                    values, limit = columns[feature[tree, node]][start:], threshold[tree, node]
                    here, half = np.int32(left), np.int32(width // 2)
                    for row in range(len(sums)):
                        at[row] += half * ((at[row] == here) & (values[row] > limit))
                left += width
                if left == 2**_DEPTH:
                    left, width = 0, width // 2
            for row in range(len(sums)):
                sums[row] += leaf[tree, np.uint32(at[row])]


@step
def _splits(leaf: Floats, tree: int, left: int, width: int) -> bool:
    """False for a node that only fills the tree out, whose leaves are all one."""
    other = left + width - 1
    while other > left and leaf[tree, other] == leaf[tree, left]:
        other -= 1
    return other > left
