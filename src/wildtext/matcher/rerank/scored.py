"""The candidates as they pass from one set of trees to the next."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wildtext.matcher.boosting.trees import Features
from wildtext.matcher.compiled.arrays import Indices, Rows

Pairs = tuple[Indices, Indices]  # strings and records


@dataclass(frozen=True)
class Scored:
    """Pairs of a string and a record, sorted by both, with their features."""

    string: Indices
    record: Indices
    first: Indices  # the tokens that mention the record; -1 stands for the whole string
    last: Indices
    features: Features

    def take(self, rows: Rows) -> Self:
        string, record = self.string[rows], self.record[rows]
        first, last = self.first[rows], self.last[rows]
        return type(self)(string, record, first, last, self.features.take(rows))

    def are_apart(self, one: Indices, other: Indices) -> Rows:
        """Records that different words mention may both be right."""
        first, last = self.first, self.last
        both = (first[one] >= 0) & (first[other] >= 0)
        return np.asarray(both & ((last[one] < first[other]) | (last[other] < first[one])))
