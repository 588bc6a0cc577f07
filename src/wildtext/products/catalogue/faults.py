"""Categories that are no kind of product, as their names and their members show."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from wildtext.products.catalogue.grouping import Product
from wildtext.products.catalogue.labels import is_catch_all, is_promotion, label_key, levels
from wildtext.products.catalogue.titles import words

# A rule holds for a category if it does for this share of its products.
_MOSTLY = 0.6
# A collection's titles are under this much as alike as those of its products' other categories.
_LOOSE = 0.4
_MOST_LISTED = 20


class FaultKind(StrEnum):
    NOT_ALLOWED = "not allowed"
    DUPLICATE = "duplicate"
    OVERLAP = "overlap"
    CATCH_ALL = "catch-all"
    BRAND = "brand"
    PRODUCT_NAME = "product name"
    COLLECTION = "collection"


@dataclass(frozen=True)
class Fault:
    """Something wrong with a category itself, and not with one of its products."""

    kind: FaultKind
    category: str
    products: int
    # The category that it duplicates or overlaps.
    other: str = ""


def members_of(products: Sequence[Product]) -> dict[str, list[Product]]:
    members = defaultdict(list)
    for product in products:
        for category in product.categories:
            members[category].append(product)
    return members


def other_than_kinds(products: Sequence[Product]) -> dict[str, FaultKind]:
    members = members_of(products)
    found = dict.fromkeys(_collections(products, members), FaultKind.COLLECTION)
    for kind, holds in (FaultKind.BRAND, _is_brand), (FaultKind.PRODUCT_NAME, _is_product_name):
        named = [category for category, own in members.items() if holds(category, own)]
        # Where that is the rule, and products have no other category, it is what the user wants.
        alone = sum(len(one.categories) == 1 for name in named for one in members[name])
        if alone < len(products) / 3:
            found |= dict.fromkeys(named, kind)
    found |= dict.fromkeys(filter(is_promotion, members), FaultKind.COLLECTION)
    found |= dict.fromkeys(filter(is_catch_all, members), FaultKind.CATCH_ALL)
    return found if len(members) - len(found) >= 2 else {}


def listed_together(lists: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    """The pairs of classes that the shop puts products in as a habit, like Women and Shirts."""
    sizes = Counter(label for labels in lists for label in labels)
    pairs = Counter(pair for own in lists for pair in combinations(sorted(own[:_MOST_LISTED]), 2))
    return [
        pair
        for pair, count in pairs.items()
        if count >= max(2, min(map(sizes.__getitem__, pair)) / 5)
    ]


def _is_brand(category: str, members: list[Product]) -> bool:
    """A path like "Phones > Apple" is still a kind, unless its products stand elsewhere too."""
    *above, name = map(words, levels(category))
    own = [one for one in members if name and one.details.maker == " ".join(name)]
    return sum(not above or len(one.categories) > 1 for one in own) >= _MOSTLY * len(members)


def _is_product_name(category: str, members: list[Product]) -> bool:
    """A shop may have cut the name short, or added a colour to it."""
    name = label_key(category).rstrip(".…")
    titles = (label_key(one.title) for one in members)
    return len(name.split()) > 2 and all(
        title.startswith(name) or (" " in title and name.startswith(title)) for title in titles
    )


def _collections(products: Sequence[Product], members: dict[str, list[Product]]) -> list[str]:
    """Those whose products mostly stand in another category too, with titles far more alike."""
    if all(len(product.categories) < 2 for product in products):
        return []
    vectors = TfidfVectorizer(analyzer=words).fit_transform(one.title for one in products)
    row = {product.key: place for place, product in enumerate(products)}

    def mean_cosine(group: Sequence[Product]) -> float:
        part, count = vectors[[row[one.key] for one in group]], len(group)
        total = np.bincount(np.unique(part.indices, return_inverse=True)[1], part.data)
        return float(total @ total - count) / max(count * (count - 1), 1)

    by_chance = mean_cosine(products)
    cohesion = {name: max(mean_cosine(own) - by_chance, 0) for name, own in members.items()}
    tightest = {
        one.key: max(map(cohesion.__getitem__, one.categories), default=0) for one in products
    }
    return [
        name
        for name, own in members.items()
        if sum(cohesion[name] < _LOOSE * tightest[one.key] for one in own) >= _MOSTLY * len(own)
    ]
