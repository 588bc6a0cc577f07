"""The product paper's six data sets and MWPD, in their publishers' layouts, or a user's table."""

import json
from collections.abc import Callable
from pathlib import Path

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, read_columns
from wildtext.products.catalogue.columns import category_column, title_column

# Titles and their categories, row by row; either may be empty.
Labelled = tuple[list[str], list[str]]


def read_product_set(
    name: str, path: Path | str, text_column: str | None = None, label_column: str | None = None
) -> Labelled:
    """Read the set of that name. Any other name means a table with the two given columns."""
    if name in _READERS:
        return _READERS[name](path)
    return _read(
        path,
        title_column(text_column, "product_data.text_column"),
        category_column(label_column, "product_data.label_column"),
    )


def _read(
    path: Path | str, title: Column, category: Column, header: bool | None = None
) -> Labelled:
    table = read_columns(path, title, category, header=header)
    return table["title"].to_pylist(), table["category"].to_pylist()


def _named(path: Path | str, title: str, category: str) -> Labelled:
    return _read(path, Column("title", title), Column("category", category))


def _numbered(path: Path | str, category: int) -> Labelled:
    """Akritidis's files, whose title is the second column. Only the copy at UCI has a header."""
    titles, categories = _read(path, Column("title", "2"), Column("category", str(category)), False)
    first = 1 if categories and categories[0].strip() == "Category Label" else 0
    return titles[first:], categories[first:]


def _flipkart(path: Path | str) -> Labelled:
    titles, trees = _named(path, "product_name", "product_category_tree")
    return titles, [tree.removeprefix('["').removesuffix('"]').split(">>")[0] for tree in trees]


def _wdc(path: Path | str) -> Labelled:
    offers = read_columns(
        path,
        Column("category", "categoryLabel"),
        Column("own", "schema.org_properties"),
        Column("parent", usual=["parent_schema.org_properties"], required=False),
    ).to_pylist()
    try:
        titles = [_wdc_title(offer["own"]) or _wdc_title(offer.get("parent")) for offer in offers]
    except (ValueError, TypeError, AttributeError) as error:
        raise WildtextError(f"{path}: an offer's properties are not in WDC's layout") from error
    categories = [offer["category"] for offer in offers]
    return titles, ["" if category == "not found" else category for category in categories]


def _wdc_title(properties: str | None) -> str:
    """A property holds its values between brackets, such as "[ null ,  hp 2gb sdram ]"."""
    found = {key: value for entry in json.loads(properties or "[]") for key, value in entry.items()}
    for key in ("/name", "/title"):
        values = [value.strip() for value in found.get(key, "").strip("[]").split(" , ")]
        if title := " ".join(value for value in values if value not in ("", "null")):
            return title
    return ""


_READERS: dict[str, Callable[[Path | str], Labelled]] = {
    "flipkart": _flipkart,
    "wdc": _wdc,
    "retail": lambda path: _named(path, "title", "categories"),
    "pricerunner": lambda path: _numbered(path, category=7),
    "shopmania": lambda path: _numbered(path, category=4),
    "skroutz": lambda path: _numbered(path, category=7),
    "mwpd": lambda path: _named(path, "title", "lvl1"),
}
