"""What `robust` trains on: each distinct title once for each label it has, and the class names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from wildtext.products.arrays import Floats, Integers
from wildtext.products.catalogue.labels import levels
from wildtext.products.catalogue.titles import category_text, group_copies
from wildtext.products.data import Products
from wildtext.products.robust.details import Details
from wildtext.products.robust.names import NO_CLASS, class_named, overruling

# A class's name counts as this many titles.
_NAME_WEIGHT = 2.0
_AGAINST_THE_NAME = 1e-4


@dataclass(frozen=True)
class Examples:
    """Each field has an entry for each example of a title."""

    titles: list[str]
    details: list[Details]
    labels: Integers
    # The same for examples that differ only in their label.
    copies: Integers
    # How many of the given rows it stands for.
    counts: Integers
    # The class that the title names.
    named: Integers
    # The example of each of the given rows.
    of_row: Integers
    # Each class's name, which every model also learns from, and its weight.
    names: list[str]
    name_weights: Floats
    # The last level of each name.
    leaves: list[str]

    @classmethod
    def prepare(cls, products: Products, details: Sequence[Details], use_names: bool) -> Self:
        brands = pd.factorize(np.array([one.maker for one in details], dtype=object))[0]
        copies = pd.factorize(group_copies(products.titles) * (brands.max() + 1) + brands)[0]
        _, first, of_row, counts = np.unique(
            copies * products.classes + products.labels,
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        titles, labels = [products.titles[row] for row in first], products.labels[first]
        names = [_name(category) for category in products.categories]
        named = np.full(len(titles), NO_CLASS)
        if use_names:
            named = class_named(titles, labels, products.categories)
        weights = np.array([_NAME_WEIGHT * (use_names and name != "") for name in names])
        kept = [details[row] for row in first]
        leaves = [category_text(levels(category)[-1]) for category in products.categories]
        copies = copies[first]
        return cls(titles, kept, labels, copies, counts, named, of_row, names, weights, leaves)

    def __len__(self) -> int:
        return len(self.titles)

    @property
    def weights(self) -> Floats:
        """A hundred copies are often one seller's one decision, so they count as ten."""
        weights = self.counts / np.sqrt(np.bincount(self.copies, self.counts)[self.copies])
        return weights / weights.mean()

    def hints(self, candidates: Integers) -> Floats:
        """Likelihoods that favour the class that a title names, where that outweighs its label."""
        named = overruling(self.named, self.labels, len(self.names))[:, None]
        allowed = (named == NO_CLASS) | (named == candidates)
        return np.where(allowed, np.float32(1), np.float32(_AGAINST_THE_NAME))


def _name(category: str) -> str:
    """Its last two levels: those above are shared too widely to tell classes apart."""
    return category_text(" ".join(levels(category)[-2:]))
