"""A user's file of products, read whole, because an audit gives back every row in a new order."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, Table
from wildtext.common.tables.columns import not_found
from wildtext.products.catalogue.columns import CATEGORY_NAMES, TITLE_NAMES
from wildtext.products.catalogue.listings import Export, Listing
from wildtext.products.shops import (
    bigcommerce,
    headers,
    magento,
    merchant,
    prestashop,
    shopify,
    woocommerce,
)
from wildtext.products.shops.files import ShopFile, open_shop_file
from wildtext.products.shops.layout import Layout, Sheet, numbered
from wildtext.products.shops.notation import Notation, unescape

# Magento's product types are much like WooCommerce's, so it is asked first.
_SHOPS = shopify, magento, bigcommerce, prestashop, woocommerce, merchant


@dataclass(frozen=True)
class Choices:
    """The columns that the user names, by header or by number. Each overrides the shop's own."""

    text: str | None = None
    label: str | None = None
    brand: str | None = None
    also: Sequence[str] = ()
    group: str | None = None

    def columns(self) -> list[Column]:
        titles = *TITLE_NAMES, *headers.NAME
        categories = *CATEGORY_NAMES, *headers.CATEGORIES, *headers.CATEGORY
        named = {"brand": self.brand, "group": self.group}
        named |= {f"also {place}": name for place, name in enumerate(self.also)}
        return [
            Column("title", self.text, titles, required=False, option="--text"),
            Column("category", self.label, categories, required=False, option="--label"),
            # Only so that the header is known for one, in whatever language the rest of it is.
            Column("id", usual=("id", "product id", "sku", "handle"), required=False),
            *(Column(role, name) for role, name in named.items() if name),
        ]


@dataclass(frozen=True)
class Reading:
    """A layout whose title and category columns are settled."""

    layout: Layout
    title: int
    category: int
    notation: Notation

    def titles(self, sheet: Sheet) -> list[str]:
        cells = sheet.cells(self.title)
        cells = list(map(unescape, cells)) if self.layout.shop else cells
        return [self.layout.titles.get(row, cell) for row, cell in enumerate(cells)]


def read_export(source: Path | str, choices: Choices | None = None, **layout: Any) -> Export:
    """A shop's export or feed, or any table of products. `layout` is `open_table`'s."""
    choices = choices or Choices()
    with open_shop_file(source, choices.columns(), **layout) as file:
        sheet, reading = file.sheet, recognise(file, choices)
    found, categories = reading.layout, cache(reading.notation.categories)
    listings = [
        Listing(
            key,
            title,
            categories(str(cells[reading.category])),
            brand,
            tuple(cells[column] for column in found.details if cells[column].strip()),
            variant=row in found.variants,
            archived=key in found.archived,
        )
        for row, (cells, key, title, brand) in enumerate(
            zip(sheet.rows, found.keys, reading.titles(sheet), found.brands, strict=True)
        )
    ]
    used = {"--text": reading.title, "--label": reading.category}
    used |= {"--group": file.position["group"]} if choices.group else {}
    read_with = shlex.join(word for flag, at in used.items() for word in (flag, sheet.columns[at]))
    spelling = {} if found.shop else spellings(sheet, reading)
    return Export(file.name, sheet.columns, sheet.rows, listings, found.shop, read_with, spelling)


def recognise(file: ShopFile, choices: Choices) -> Reading:
    sheet, position = file.sheet, file.position
    found = next(filter(None, (shop.recognise(sheet) for shop in _SHOPS)), None) or _plain(sheet)
    wanted = choices.columns()
    title = _settled(file, wanted[0], found.title)
    category = _settled(file, wanted[1], found.category)
    if title == category:
        raise WildtextError("--text and --label name the same column")
    also = [at for role, at in position.items() if role.startswith("also")]
    details = [at for at in dict.fromkeys([*also, *found.details]) if at not in (title, category)]
    found = replace(found, details=details, titles=found.titles if title == found.title else {})
    if choices.brand:
        found = replace(found, brands=sheet.cells(position["brand"]))
    elif found.brands == sheet.cells(category):
        found = replace(found, brands=sheet.cells(None))
    if choices.group:
        keys = numbered(sheet.cells(position["group"]))
        pairs = zip(keys, found.keys, strict=True)
        archived = frozenset(new for new, old in pairs if old in found.archived)
        found = replace(found, keys=keys, archived=archived)
    return Reading(found, title, category, found.notation(category))


def spellings(sheet: Sheet, reading: Reading) -> dict[str, str]:
    """How the file first writes each category."""
    cells = dict.fromkeys(sheet.cells(reading.category))
    paths = [path for cell in cells for path in reading.notation.split(cell)]
    return {reading.notation.read(path): path for path in reversed(paths)}


def _plain(sheet: Sheet) -> Layout:
    return Layout(
        "",
        None,
        None,
        lambda column: Notation.guess(sheet.cells(column)),
        [str(number) for number in range(1, len(sheet.rows) + 1)],
        sheet.named(*headers.BRAND),
        sheet.find_all(*headers.TAGS, *headers.DESCRIPTIONS),
    )


def _settled(file: ShopFile, column: Column, shops_own: int | None) -> int:
    if shops_own is not None and column.name is None:
        return shops_own
    if column.role in file.position:
        return file.position[column.role]
    headless = isinstance(file.origin, Table) and not file.origin.has_header and file.sheet.rows
    first_row = file.sheet.rows[0] if headless else None
    raise WildtextError(f"{file.name}: {not_found(column, file.sheet.columns, first_row)}")
