"""A user's products, checked, with the categories that can be learnt from them numbered."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from wildtext.common.errors import WildtextError
from wildtext.products.arrays import Integers
from wildtext.products.catalogue.faults import (
    FaultKind,
    listed_together,
    members_of,
    other_than_kinds,
)
from wildtext.products.catalogue.grouping import Product, cut, group_products
from wildtext.products.catalogue.inputs import Column, as_listings
from wildtext.products.catalogue.labels import label_key, levels
from wildtext.products.catalogue.listings import Listing
from wildtext.products.catalogue.taxonomy import Taxonomy
from wildtext.products.data import Products

MAX_ROWS = 3_000_000
MAX_CATEGORIES = 100_000

# A classifier must not answer with these, even for products that have no other category.
_NEVER_LEARNT = FaultKind.PRODUCT_NAME, FaultKind.NOT_ALLOWED


@dataclass(frozen=True)
class Catalogue:
    products: list[Product]
    # The product of each of the user's rows.
    of_row: Integers
    # A title for each category of a product that is learnt, and that product's place.
    labelled: Products
    owners: Integers
    taxonomy: Taxonomy
    # The categories that are no kind of product, and why.
    set_aside: dict[str, FaultKind]
    # The user's own value for a category, where that is not its text as "A > B".
    spelling: Mapping[str, Any]

    @classmethod
    def check(
        cls, titles: Column, labels: Column, categories: Column | None = None, **columns: Any
    ) -> Self:
        """From the arguments of the Python API."""
        listings, spelling, allowed = as_listings(titles, labels, categories, **columns)
        return cls.of_listings(listings, spelling, allowed=allowed)

    @classmethod
    def of_listings(
        cls,
        listings: Sequence[Listing],
        spelling: Mapping[str, Any],
        depth: int | None = None,
        allowed: Sequence[str] = (),
    ) -> Self:
        check_row_count(len(listings))
        products, of_row = group_products(listings, depth)
        titled = [product for product in products if product.title]
        used = members_of(titled)
        _check_classes(used)
        set_aside = other_than_kinds(titled)
        unused = _apply_list([cut(name, depth) for name in allowed], used, set_aside)

        learnt = [_learnt(product, set_aside) for product in products]
        names = {name for own in learnt for name in own}
        if not names or len(names) + len(unused) < 2:
            raise WildtextError("the list must allow two categories, and one that products are in")
        ordered = sorted([*names, *unused], key=lambda name: _order(spelling.get(name, name)))
        number = {name: place for place, name in enumerate(ordered)}
        lists = [[number[name] for name in own] for own in learnt]
        owners = np.repeat(np.arange(len(products)), list(map(len, lists)))
        labelled = Products(
            tuple(products[owner].title for owner in owners),
            np.array([label for own in lists for label in own]),
            tuple(ordered),
        )
        taxonomy = replace(
            Taxonomy.of_names(ordered).joining(listed_together(lists)),
            is_kind=np.array([name not in set_aside for name in ordered]),
        )
        return cls(products, of_row, labelled, owners, taxonomy, set_aside, spelling)

    @property
    def classes(self) -> list[Any]:
        """The labels as the user gave them, by class number."""
        return list(map(self.spell, self.labelled.categories))

    def spell(self, category: str) -> Any:
        return self.spelling.get(category, category)


def check_row_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise WildtextError(f"the limit is {MAX_ROWS:,} rows; split the catalogue by department")


def _learnt(product: Product, set_aside: dict[str, FaultKind]) -> list[str]:
    """Its kinds or, if it has none, what a classifier may still put it in."""
    own = product.categories if product.title else ()
    kinds = [name for name in own if name not in set_aside]
    return kinds or [name for name in own if set_aside[name] not in _NEVER_LEARNT][:1]


def _apply_list(allowed: list[str], used: Iterable[str], aside: dict[str, FaultKind]) -> list[str]:
    """Set aside what the list lacks, and give the lowest of its categories that are not in use."""
    if not allowed:
        return []
    by_key = {label_key(name): name for name in allowed}
    above = {cut(key, depth) for key in by_key for depth in range(1, len(levels(key)))}
    for name in used:
        if by_key.pop(label_key(name), None) is None and aside.get(name) != FaultKind.COLLECTION:
            aside[name] = FaultKind.NOT_ALLOWED
    if len(by_key) > MAX_CATEGORIES:
        raise WildtextError(f"the list is over the limit of {MAX_CATEGORIES:,} categories")
    return [name for key, name in by_key.items() if key not in above]


def _order(label: Any) -> tuple[bool, Any]:
    return isinstance(label, str), label


def _check_classes(members: dict[str, list[Product]]) -> None:
    if not members:
        raise WildtextError("no row has both a title and a category")
    if len(members) == 1:
        raise WildtextError(
            f"every row has the category {min(members)[:80]!r}, and a single class "
            "leaves nothing to tell apart; at least two are needed"
        )
    if len(members) > MAX_CATEGORIES:
        raise WildtextError(f"{len(members):,} categories are over the limit of {MAX_CATEGORIES:,}")
    if max(map(len, members.values())) == 1:
        raise WildtextError("no two products share a category; is that the right column?")
