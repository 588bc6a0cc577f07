"""What `robust` trains on: each distinct title once for each label it has, and the class names."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wildtext.products.arrays import Floats, Integers
from wildtext.products.data import Products
from wildtext.products.robust.linear import EVERY_FOLD
from wildtext.products.titles import category_text, group_copies


@dataclass(frozen=True)
class Lessons:
    """The titles come first, then one lesson for each class, whose text is its name."""

    texts: list[str]
    labels: Integers
    weights: Floats
    # The fold that does not see the lesson. All copies of a title share one.
    held_out: Integers
    # The lesson's rows as a share of those under its title's commonest label.
    agreement: Floats
    # The lesson of each of the catalogue's rows.
    of_row: Integers
    titles: int

    @classmethod
    def prepare(cls, products: Products, folds: int, name_weight: float, seed: int) -> Self:
        copies = group_copies(products.titles)
        _, first, of_row, counts = np.unique(
            copies * products.classes + products.labels,
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        groups, labels, sizes = copies[first], products.labels[first], np.bincount(copies)
        # A hundred copies are often one seller's one decision, so they count as ten.
        weights = counts / np.sqrt(sizes[groups])
        commonest = np.zeros(len(sizes))
        np.maximum.at(commonest, groups, counts)
        names = [category_text(category) for category in products.categories]
        name_weights = [name_weight if name else 0.0 for name in names]
        return cls(
            texts=[products.titles[row] for row in first] + names,
            labels=np.concatenate([labels, np.arange(len(names))]),
            weights=np.concatenate([weights / weights.mean(), name_weights]),
            held_out=np.concatenate(
                [_deal_folds(groups, labels, folds, seed), np.full(len(names), EVERY_FOLD)]
            ),
            agreement=counts / commonest[groups],
            of_row=of_row,
            titles=len(first),
        )


def _deal_folds(groups: Integers, labels: Integers, folds: int, seed: int) -> Integers:
    """Deal each class's titles round the folds, so that a rare class is spread over them."""
    group_labels = labels[np.unique(groups, return_index=True)[1]]
    order = np.lexsort([np.random.default_rng(seed).random(len(group_labels)), group_labels])
    return (np.argsort(order) % folds)[groups]
