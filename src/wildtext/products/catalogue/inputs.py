"""The lists and columns that the Python API is given, as listings."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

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
    texts = text_column(titles, "titles")
    given = _values(labels, "labels", len(texts))
    allowed = [] if categories is None else _values(categories, "categories")
    values = [value for value in dict.fromkeys([*given, *allowed]) if value is not None]
    notation = Notation.guess(map(str, values))
    spelling = {
        notation.read(path): path if isinstance(value, str) else value
        for value in reversed(values)
        for path in notation.split(str(value))
    }
    read = cache(lambda value: () if value is None else notation.categories(str(value)))
    keys = numbered(
        [""] * len(texts) if group is None else text_column(group, "groups", len(texts))
    )
    rows = zip(keys, texts, given, as_details(len(texts), brand, also), strict=True)
    listings = [
        Listing(key, title, read(label), more.brand, more.texts) for key, title, label, more in rows
    ]
    return listings, spelling, [name for value in allowed for name in read(value)]


def as_details(rows: int, brand: Column | None, also: Sequence[Column]) -> list[Details]:
    brands = [""] * rows if brand is None else text_column(brand, "brands", rows)
    columns = [text_column(column, "details", rows) for column in also]
    return [
        Details(name, tuple(filter(None, texts)))
        for name, *texts in zip(brands, *columns, strict=True)
    ]


def text_column(column: Column, name: str, rows: int | None = None) -> list[str]:
    return ["" if value is None else str(value) for value in _values(column, name, rows)]


def _values(column: Any, name: str, rows: int | None = None) -> list[Any]:
    """Plain Python values, and None for a missing one."""
    if getattr(column, "shape", ())[1:] == (1,):
        column = np.asarray(column)[:, 0]
    flat = isinstance(column, Iterable) and not isinstance(column, str | bytes)
    values = list(column) if flat and getattr(column, "ndim", 1) == 1 else None
    if values is None or not all(map(pd.api.types.is_scalar, values)):
        raise WildtextError(f"the {name} must be one list or column, with one value for each row")
    if rows not in (None, len(values)):
        raise WildtextError(f"there are {rows:,} titles but {len(values):,} {name}")
    return [
        None if pd.isna(value) else value.item() if isinstance(value, np.generic) else value
        for value in values
    ]
