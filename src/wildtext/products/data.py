"""A labelled set of titles, prepared and split as in section 3 of the product paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from wildtext.common.errors import WildtextError
from wildtext.products.arrays import Integers, Mask
from wildtext.products.catalogue.titles import distinct, group_copies

SplitName = Literal["random", "grouped"]


@dataclass(frozen=True)
class Products:
    """Titles with their class numbers; `categories` names the classes."""

    titles: tuple[str, ...]
    labels: Integers
    categories: tuple[str, ...]

    @classmethod
    def prepare(cls, titles: Sequence[str], categories: Sequence[str], min_rows: int) -> Self:
        """Leave out rows with no title or category, then classes of under `min_rows` rows."""
        rows = [
            (" ".join(title.split()), category.strip())
            for title, category in zip(titles, categories, strict=True)
            if title.strip() and category.strip()
        ]
        _, labels = distinct([category for _, category in rows])
        common = np.bincount(labels)[labels] >= min_rows
        rows = [row for row, keep in zip(rows, common, strict=True) if keep]
        names, labels = distinct([category for _, category in rows])
        if len(names) < 2:
            raise WildtextError(f"the study needs two categories of {min_rows} rows or more")
        return cls(tuple(title for title, _ in rows), labels, tuple(names))

    @property
    def classes(self) -> int:
        return len(self.categories)

    def take(self, rows: Mask) -> "Products":
        titles = tuple(self.titles[row] for row in np.flatnonzero(rows))
        return Products(titles, self.labels[rows], self.categories)

    def relabelled(self, labels: Integers) -> "Products":
        return Products(self.titles, labels, self.categories)


def kl_to_uniform(labels: Integers) -> float:
    """KL divergence, in nats, from the classes' shares to equal shares."""
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return float(np.sum(shares * np.log(shares * len(shares))))


def choose_test_rows(products: Products, split: SplitName, share: float, seed: int) -> Mask:
    """About `share` of each class. In a grouped split, a title's copies stay on one side."""
    rows = np.arange(len(products.titles))
    groups = group_copies(products.titles) if split == "grouped" else rows
    sizes = np.bincount(groups)
    # Copies with different labels count towards the class of the first of them.
    group_labels = products.labels[np.unique(groups, return_index=True)[1]]
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    chosen = np.zeros(len(sizes), dtype=bool)
    for label in range(products.classes):
        members = shuffled[group_labels[shuffled] == label]
        room = np.ceil(round(share * sizes[members].sum(), 6))
        # The last group always stays, so that every class is trained on.
        for group in members[:-1]:
            if sizes[group] <= room:
                chosen[group] = True
                room -= sizes[group]
    return chosen[groups]
