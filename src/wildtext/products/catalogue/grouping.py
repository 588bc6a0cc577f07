"""From a file's rows to its products: variants join, and each category gets one spelling."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from wildtext.products.arrays import Integers
from wildtext.products.catalogue.labels import is_placeholder, label_key, levels
from wildtext.products.catalogue.listings import Listing
from wildtext.products.catalogue.titles import words
from wildtext.products.robust.details import Details

_LONGEST_TAG_LIST = 1000


@dataclass(frozen=True, slots=True)
class Product:
    key: str
    # Empty if no row has a word in its title.
    title: str
    # Without placeholders, and without those that another one is under.
    categories: tuple[str, ...]
    details: Details
    archived: bool


def group_products(
    listings: Sequence[Listing], depth: int | None = None
) -> tuple[list[Product], Integers]:
    """The products, and each row's place among them."""
    rows_of: dict[str, list[Listing]] = defaultdict(list)
    for listing in listings:
        rows_of[listing.key].append(listing)
    usual = _usual_spellings((name for one in listings for name in one.categories), depth)

    @cache
    def deepest(listed: tuple[str, ...]) -> tuple[str, ...]:
        names = dict.fromkeys(usual[name] for name in listed if name in usual)
        paths = [_path(name) for name in names]
        above = {path[:depth] for path in paths for depth in range(len(path))}
        return tuple(name for name, path in zip(names, paths, strict=True) if path not in above)

    products = []
    for key, rows in rows_of.items():
        rows.sort(key=lambda row: row.variant)
        listed = tuple(dict.fromkeys(name for row in rows for name in row.categories))
        title = next((row.title for row in rows if words(row.title)), "")
        brand = next((row.brand for row in rows if row.brand.strip()), "")
        texts = next((row.details for row in rows if row.details), ())
        details = Details("" if is_placeholder(brand) else brand, _without_echo(texts, listed))
        archived = all(row.archived for row in rows)
        products.append(Product(key, title, deepest(listed), details, archived))
    place = {key: number for number, key in enumerate(rows_of)}
    return products, np.array([place[one.key] for one in listings], dtype=np.int64)


def cut(category: str, depth: int | None) -> str:
    return " > ".join(levels(category)[:depth]) if depth else category


def _usual_spellings(categories: Iterable[str], depth: int | None) -> dict[str, str]:
    """Each category's commonest spelling, at the given depth. Placeholders have none."""
    counts = Counter(categories)
    usual: dict[str, str] = {}
    return {
        name: usual.setdefault(label_key(cut(name, depth)), cut(name, depth))
        for name in sorted(counts, key=lambda name: (-counts[name], name))
        if not all(map(is_placeholder, levels(cut(name, depth))))
    }


def _without_echo(texts: tuple[str, ...], categories: tuple[str, ...]) -> tuple[str, ...]:
    """A tag or a cell that only repeats the category would vouch for it, right or wrong."""
    if not texts:
        return ()
    own = {part for name in categories for part in (label_key(name), *_path(name))}
    return tuple(
        text
        if len(text) > _LONGEST_TAG_LIST
        else ",".join(tag for tag in text.split(",") if label_key(tag) not in own)
        for text in texts
        if label_key(text[:_LONGEST_TAG_LIST]) not in own
    )


def _path(category: str) -> tuple[str, ...]:
    return tuple(map(label_key, levels(category)))
