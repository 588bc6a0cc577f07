"""Which examples are held out together, so that none vouches for another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from wildtext.products.arrays import Integers
from wildtext.products.catalogue.titles import words
from wildtext.products.robust.examples import Examples

_OPTIONS = """
    xxs xs s m l xl xxl xxxl small medium large size g kg ml oz lb cm mm x pack of black white grey
    gray red blue navy green olive yellow orange pink purple brown beige silver gold
    """
_OPTION_WORDS = frozenset(_OPTIONS.split())
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Folds:
    """Each field has an entry for each example."""

    labels: Integers
    # The same for those that are held out together, whatever their labels.
    together: Integers

    @classmethod
    def by_variant(cls, examples: Examples) -> Self:
        """Titles that differ only in a size, a colour or a number share a fold."""
        keys = [
            f"{details.maker}|{variant_key(title)}"
            for title, details in zip(examples.titles, examples.details, strict=True)
        ]
        return cls(examples.labels, _widest_groups(examples, [keys]))

    @classmethod
    def by_product_line(cls, examples: Examples) -> Self:
        """A brand shares a fold. Where it is unknown or too large, titles that begin alike do."""
        starts = [words(title)[:3] for title in examples.titles]
        makers = [details.maker for details in examples.details]
        keys = [
            [
                " ".join([maker, *start[: length + (not maker)]])
                for maker, start in zip(makers, starts, strict=True)
            ]
            for length in range(3)
        ]
        return cls(examples.labels, _widest_groups(examples, keys))

    @property
    def groups(self) -> Integers:
        """The same for those that are held out together and share a label."""
        return pd.factorize(self.together * (self.labels.max() + 1) + self.labels)[0]

    @property
    def support(self) -> Integers:
        """How many examples of its class lie outside each one's group."""
        return _sizes(self.labels) - _sizes(self.groups)

    def deal(self, count: int, random: np.random.Generator) -> Integers:
        """The fold that does not see each. Dealt class by class, to spread a rare one out."""
        group_labels = self.labels[np.unique(self.together, return_index=True)[1]]
        order = np.lexsort([random.random(len(group_labels)), group_labels])
        return (np.argsort(order) % count)[self.together]


def variant_key(title: str) -> str:
    kept = (word for word in words(title) if word not in _OPTION_WORDS and not _DIGIT.search(word))
    return " ".join(kept) or title


def _widest_groups(examples: Examples, keys: Sequence[list[str]]) -> Integers:
    """Each example's group by the first of the `keys` that leaves a model enough to learn from.

    A key on most of a class is what the class is about, as "Camiseta" or a shop's own brand is.
    """
    labels, groups = examples.labels, examples.copies
    for level in reversed(keys):
        numbers = pd.factorize(np.array(level, dtype=object))[0]
        in_class = _sizes(pd.factorize(numbers * len(examples.names) + labels)[0])
        fits = (in_class <= _sizes(labels) / 2) & (_sizes(numbers) <= len(labels) / 4)
        groups = np.where(fits, groups.max() + 1 + numbers, groups)
    first_copy = np.unique(examples.copies, return_index=True)[1]
    return pd.factorize(groups[first_copy][examples.copies])[0]


def _sizes(groups: Integers) -> Integers:
    return np.bincount(groups)[groups]
