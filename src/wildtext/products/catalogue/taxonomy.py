"""How a catalogue's categories stand to each other, by class number."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from wildtext.common.label_issues.probabilities import count_pairs
from wildtext.products.arrays import Integers, Mask
from wildtext.products.catalogue.labels import label_key, levels, stems

_MOST_TWINS = 20


@dataclass(frozen=True)
class Taxonomy:
    # The same number for sisters. A class at the top has none.
    parents: Integers
    # Classes by classes: a product that looks like one may rightly stand in the other.
    compatible: sparse.csr_matrix
    # Whether it is a kind of product. Others are neither judged nor suggested.
    is_kind: Mask

    @classmethod
    def of_names(cls, categories: Sequence[str]) -> Self:
        """A category is compatible with those above it, and with its own other spellings."""
        paths = [tuple(map(label_key, levels(category))) for category in categories]
        number = {path: place for place, path in enumerate(paths)}
        above = [
            (place, number[path[:depth]])
            for place, path in enumerate(paths)
            for depth in range(1, len(path))
            if path[:depth] in number
        ]
        keys = [" > ".join(path[:-1]) or place for place, path in enumerate(paths)]
        count = len(categories)
        parents = pd.factorize(np.array(keys, dtype=object))[0]
        unrelated = cls(parents, sparse.csr_matrix((count, count)), np.ones(count, dtype=bool))
        return unrelated.joining([*above, *twins(categories)])

    def joining(self, pairs: Iterable[tuple[int, int]]) -> Self:
        first, second = np.array(list(pairs), dtype=np.int64).reshape(-1, 2).T
        joined = count_pairs(first, second, np.ones(len(first)), len(self.parents))
        return replace(self, compatible=self.compatible + joined + joined.T)


def twins(categories: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs such as "T-Shirts" and "T shirt", or "Bath & Body" and "Bath and Body"."""
    spelt: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for place, category in enumerate(categories):
        if not any(map(str.isdigit, category)):
            key = tuple("".join(stems(level.replace(" and ", " "))) for level in levels(category))
            spelt[key].append(place)
    return [pair for same in spelt.values() for pair in combinations(same[:_MOST_TWINS], 2)]
