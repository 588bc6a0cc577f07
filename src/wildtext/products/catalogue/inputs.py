"""The lists and columns that the Python API is given, as listings."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from wildtext.common.columns import as_texts, as_values
from wildtext.common.errors import WildtextError
from wildtext.products.catalogue.listings import Listing
from wildtext.products.robust.details import Details
from wildtext.products.shops.layout import numbered
from wildtext.products.shops.notation import Notation

# A list, an array, a series or a table of one column.
Column = Iterable[Any]


def as_listings(
    titles: Column,
    labels: Column,
    categories: Column | None = None,
    brand: Column | None = None,
    also: Sequence[Column] = (),
    group: Column | None = None,
) -> tuple[list[Listing], dict[str, Any], list[str]]:
    """The listings, the caller's own value for each category, and the allowed categories."""
    texts = as_texts(titles, "titles")
    given = _beside_titles(labels, "labels", len(texts), as_values)
    allowed = [] if categories is None else as_values(categories, "categories")
    values = [value for value in dict.fromkeys([*given, *allowed]) if value is not None]
    notation = Notation.guess(map(str, values))
    spelling = {
        notation.read(path): path if isinstance(value, str) else value
        for value in reversed(values)
        for path in notation.split(str(value))
    }
    read = cache(lambda value: () if value is None else notation.categories(str(value)))
    keys = numbered(
        [""] * len(texts) if group is None else _beside_titles(group, "groups", len(texts))
    )
    rows = zip(keys, texts, given, as_details(len(texts), brand, also), strict=True)
    listings = [
        Listing(key, title, read(label), more.brand, more.texts) for key, title, label, more in rows
    ]
    return listings, spelling, [name for value in allowed for name in read(value)]


def as_details(rows: int, brand: Column | None, also: Sequence[Column]) -> list[Details]:
    brands = [""] * rows if brand is None else _beside_titles(brand, "brands", rows)
    columns = [_beside_titles(column, "details", rows) for column in also]
    return [
        Details(name, tuple(filter(None, texts)))
        for name, *texts in zip(brands, *columns, strict=True)
    ]


def _beside_titles(column: Column, name: str, rows: int, read: Callable = as_texts) -> list[Any]:
    if len(cells := read(column, name)) != rows:
        raise WildtextError(f"there are {rows:,} titles but {len(cells):,} {name}")
    return list(cells)
