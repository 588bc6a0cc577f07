"""How a catalogue's categories stand to each other, by class number."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
from scipy import sparse

from wildtext.common.label_issues.probabilities import count_pairs
from wildtext.products.arrays import Mask
from wildtext.products.catalogue.labels import label_key, levels, stems

_MOST_TWINS = 20


@dataclass(frozen=True)
class Taxonomy:
    # Classes by classes: a product that looks like the column's may rightly stand in the row's.
    covers: sparse.csr_matrix
    # Whether it is a kind of product. Others are neither judged nor suggested.
    is_kind: Mask

    @classmethod
    def of_names(cls, categories: Sequence[str]) -> Self:
        """A category covers those under it, and its own other spellings.

        "Tea - Green" is under "Tea", as a shop without levels writes it.
        """
        paths = [levels(label_key(category).replace(" - ", ">")) for category in categories]
        number = {path: place for place, path in enumerate(paths)}
        under = [
            (number[path[:depth]], place)
            for place, path in enumerate(paths)
            for depth in range(1, len(path))
            if path[:depth] in number
        ]
        count = len(categories)
        return cls(_table(under, count), np.ones(count, dtype=bool)).joining(twins(categories))

    def joining(self, pairs: Iterable[tuple[int, int]]) -> Self:
        """With the two of each pair covering each other."""
        joined = _table(pairs, len(self.is_kind))
        return replace(self, covers=self.covers + joined + joined.T)


def twins(categories: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs such as "T-Shirts" and "T shirt", or "Bath & Body" and "Bath and Body"."""
    spelt: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for place, category in enumerate(categories):
        if not any(map(str.isdigit, category)):
            key = tuple("".join(stems(level.replace(" and ", " "))) for level in levels(category))
            spelt[key].append(place)
    return [pair for same in spelt.values() for pair in combinations(same[:_MOST_TWINS], 2)]


def _table(pairs: Iterable[tuple[int, int]], size: int) -> sparse.csr_matrix:
    first, second = np.array(list(pairs), dtype=np.int64).reshape(-1, 2).T
    return count_pairs(first, second, np.ones(len(first)), size)
