"""Boosted trees as plain arrays. LightGBM fits them, but takes a second to import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wildtext.common.errors import WildtextError
from wildtext.common.kernels import kernel
from wildtext.matcher.compiled.arrays import Floats, Rows

_DEPTH = 6
_BLOCK = 64  # rows that go through each tree together, while it is in the cache


@dataclass(frozen=True)
class Features:
    """A table of numbers with named columns. A column after the first may be one value for all."""

    names: list[str]
    values: Floats

    @classmethod
    def of(cls, columns: Mapping[str, Rows]) -> Self:
        values = np.empty((len(columns), len(next(iter(columns.values())))), np.float32)
        for row, column in zip(values, columns.values(), strict=True):
            row[:] = column
        return cls(list(columns), np.ascontiguousarray(values.T))

    @classmethod
    def stacked(cls, parts: Sequence["Features"]) -> Self:
        return cls(parts[0].names, np.concatenate([part.values for part in parts]))

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)]

    def take(self, rows: Rows) -> "Features":
        return Features(self.names, self.values[rows])

    def beside(self, other: "Features") -> "Features":
        return Features(self.names + other.names, np.hstack([self.values, other.values]))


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
        values = np.ascontiguousarray(features.values)
        return _walk(self._columns(features.names), self.threshold, self.leaf, values)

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
def _walk(feature: NDArray[np.uint16], threshold: Floats, leaf: Floats, rows: Floats) -> Floats:
    total = np.zeros(len(rows), np.float32)
    inner, one = np.uint64(feature.shape[1]), np.uint64(1)
    nodes = np.zeros(_BLOCK, np.uint64)  # unsigned, which spares a test for negative indices
    for start in range(0, len(rows), _BLOCK):
        block, sums = rows[start : start + _BLOCK], total[start : start + _BLOCK]
        for tree in range(len(feature)):
            nodes[:] = 0
            while nodes[0] < inner:
                for row in range(len(block)):
                    node = nodes[row]
                    right = block[row, feature[tree, node]] > threshold[tree, node]
                    nodes[row] = node + node + one + np.uint64(right)
            for row in range(len(block)):
                sums[row] += leaf[tree, nodes[row] - inner]
    return total
