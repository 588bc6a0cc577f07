"""What `robust` trains on: each distinct title once for each label it has, and the class names."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wildtext.products.arrays import Floats, Integers, Mask
from wildtext.products.data import Products
from wildtext.products.robust.linear import EVERY_FOLD
from wildtext.products.robust.names import NO_CLASS, named_classes
from wildtext.products.titles import category_text, group_copies

# A class's name counts as this many titles.
_NAME_WEIGHT = 2.0
_AGAINST_THE_NAME = 1e-4


@dataclass(frozen=True)
class Lessons:
    """The titles come first, then one lesson for each class, whose text is its name."""

    texts: list[str]
    labels: Integers
    weights: Floats
    # The fold that does not see the lesson. All copies of a title share one.
    held_out: Integers
    # The class that the text names, where that outweighs its label.
    named: Integers
    # The lesson's rows as a share of those under its title's commonest label.
    agreement: Floats
    # The lesson of each of the catalogue's rows.
    of_row: Integers

    @classmethod
    def prepare(
        cls, products: Products, folds: int, use_names: bool, random: np.random.Generator
    ) -> Self:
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
        titles = [products.titles[row] for row in first]
        names = [category_text(category) for category in products.categories]
        named = np.full(len(titles), NO_CLASS)
        if use_names:
            named = named_classes(titles, labels, products.categories)
        classes = np.arange(len(names))
        return cls(
            texts=titles + names,
            labels=np.concatenate([labels, classes]),
            weights=np.concatenate(
                [
                    weights / weights.mean(),
                    [_NAME_WEIGHT * (use_names and name != "") for name in names],
                ]
            ),
            held_out=np.concatenate(
                [_deal_folds(groups, labels, folds, random), np.full(len(names), EVERY_FOLD)]
            ),
            named=np.concatenate([named, classes]),
            agreement=np.concatenate([counts / commonest[groups], np.ones(len(names))]),
            of_row=of_row,
        )

    @property
    def is_title(self) -> Mask:
        return self.held_out != EVERY_FOLD

    def hints(self, candidates: Integers) -> Floats:
        """Likelihoods that favour the class that a lesson names, if it names one."""
        named = self.named[:, None]
        return np.where((named == NO_CLASS) | (named == candidates), 1, _AGAINST_THE_NAME)


def _deal_folds(
    groups: Integers, labels: Integers, folds: int, random: np.random.Generator
) -> Integers:
    """Deal each class's titles round the folds, so that a rare class is spread over them."""
    group_labels = labels[np.unique(groups, return_index=True)[1]]
    order = np.lexsort([random.random(len(group_labels)), group_labels])
    return (np.argsort(order) % folds)[groups]
