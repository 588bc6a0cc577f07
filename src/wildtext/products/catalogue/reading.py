"""A user's file of products, read whole, because an audit gives back every row in a new order."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, Table
from wildtext.common.tables.columns import not_found
from wildtext.products.catalogue.columns import CATEGORY_NAMES, ID_NAMES, TITLE_NAMES
from wildtext.products.catalogue.identity import content_id, fingerprint, is_content_id, table_keys
from wildtext.products.catalogue.labels import is_placeholder
from wildtext.products.catalogue.listings import Export, Listing
from wildtext.products.shops import (
    bigcommerce,
    headers,
    magento,
    merchant,
    prestashop,
    shopify,
    wix,
    woocommerce,
)
from wildtext.products.shops.files import ShopFile, open_shop_file
from wildtext.products.shops.layout import ExportLayout, numbered
from wildtext.products.shops.notation import Notation, unescape
from wildtext.products.shops.sheet import Sheet

# Magento's product types are much like WooCommerce's, so it is asked first.
_SHOPS = wix, shopify, magento, bigcommerce, prestashop, woocommerce, merchant


@dataclass(frozen=True)
class Choices:
    """The columns that the user names, by header or by number. Each overrides the shop's own."""

    text: str | None = None
    label: str | None = None
    brand: str | None = None
    also: Sequence[str] = ()
    group: str | None = None

    @classmethod
    @cache
    def parse(cls, read_with: str) -> Self:
        """From options such as "--text Title --label Type", as an audit records them."""
        try:
            words = shlex.split(read_with)
        except ValueError as error:
            raise WildtextError(f"the cell {read_with[:80]!r} of read_with is damaged") from error
        named = dict(zip(words[::2], words[1::2], strict=False))
        return cls(named.get("--text"), named.get("--label"), group=named.get("--group"))

    def columns(self) -> list[Column]:
        titles = *TITLE_NAMES, *headers.NAME
        categories = *CATEGORY_NAMES, *headers.CATEGORIES, *headers.CATEGORY
        named = {"brand": self.brand, "group": self.group}
        named |= {f"also {place}": name for place, name in enumerate(self.also)}
        return [
            Column("title", self.text, titles, required=False, option="--text"),
            Column("category", self.label, categories, required=False, option="--label"),
            # An id's header helps to find the header row, whatever the language of the rest.
            Column("id", usual=("id", "product id", "sku", "handle"), required=False),
            *(Column(role, name) for role, name in named.items() if name),
        ]

    def located_in(self, file: ShopFile) -> ShopFile | None:
        """The open file with these columns as its wanted ones, or None if it lacks one."""
        position = dict(file.position)
        for column in self.columns():
            if column.name is not None:
                if (found := file.sheet.find(column.name)) is None:
                    return None
                position[column.role] = found
        return replace(file, position=position)


@dataclass(frozen=True)
class Reading:
    """A file whose title and category columns are settled."""

    file: ShopFile
    layout: ExportLayout
    title: int
    category: int
    notation: Notation

    def export(self) -> Export:
        sheet, layout = self.file.sheet, self.layout
        titles = titles_of(sheet, layout, self.title)
        categories = list(map(cache(self.notation.categories), sheet.cells(self.category)))
        ids = self._ids()
        is_plain = not layout.shop and "group" not in self.file.position
        keys = table_keys(ids, titles, categories) if is_plain else ids
        fingerprints = self._fingerprints(keys, ids, titles, categories)
        listings = [
            Listing(
                keys[row],
                titles[row],
                categories[row],
                layout.brands[row],
                tuple(cells[column] for column in layout.details if cells[column].strip()),
                variant=row in layout.variants,
                archived=layout.keys[row] in layout.archived,
                fingerprint=fingerprints[row],
            )
            for row, cells in enumerate(sheet.rows)
        ]
        used = {"--text": self.title, "--label": self.category}
        if "group" in self.file.position:
            used["--group"] = self.file.position["group"]
        options = shlex.join(
            word for flag, at in used.items() for word in (flag, sheet.columns[at])
        )
        spelling = {} if layout.shop else self.spellings()
        name = self.file.name
        return Export(name, sheet.columns, sheet.rows, listings, layout.shop, options, spelling)

    def spellings(self) -> dict[str, str]:
        """How the file first writes each category."""
        cells = dict.fromkeys(self.file.sheet.cells(self.category))
        paths = [path for cell in cells for path in self.notation.split(cell)]
        return {self.notation.read(path): path for path in reversed(paths)}

    def _ids(self) -> list[str]:
        """Each row's product, by its own id or else by the content of its first row."""
        by_content = {
            key: content_id(self.file.sheet, row, self.category)
            for row, key in enumerate(self.layout.keys)
            if key == f"row {row + 1}"
        }
        return [by_content.get(key, key) for key in self.layout.keys]

    def _fingerprints(
        self, keys: list[str], ids: list[str], titles: list[str], categories: list[tuple[str, ...]]
    ) -> list[str]:
        """A product's rows share one. In a table without ids, each row stands for itself."""
        rows_of = defaultdict(list)
        for row, key in enumerate(keys):
            alone = not self.layout.shop and is_content_id(key)
            rows_of[key, categories[row] if alone else ()].append(row)
        found = [""] * len(keys)
        for rows in rows_of.values():
            described = [row for row in rows if row not in self.layout.variants] or rows
            # The least title, so that the order of a product's rows does not matter.
            title = min(filter(None, (titles[row] for row in described)), default="")
            filed = (name for row in rows for name in categories[row])
            shared = fingerprint(ids[rows[0]], title, filed)
            for row in rows:
                found[row] = shared
        return found


def read_export(source: Path | str, choices: Choices | None = None, **layout: Any) -> Export:
    """A shop's export or feed, or any table of products. `layout` is `open_table`'s."""
    choices = choices or Choices()
    with open_shop_file(source, choices.columns(), **layout) as file:
        return recognise(file, choices).export()


def recognise(file: ShopFile, choices: Choices) -> Reading:
    sheet, position, found = file.sheet, file.position, layout_of(file.sheet)
    wanted = choices.columns()
    title = settled_column(file, wanted[0], found.title)
    category = settled_column(file, wanted[1], found.category)
    if title == category:
        raise WildtextError("--text and --label name the same column")
    also = [at for role, at in position.items() if role.startswith("also")]
    details = [at for at in dict.fromkeys([*also, *found.details]) if at not in (title, category)]
    found = replace(found, details=details)
    if choices.brand:
        found = replace(found, brands=sheet.cells(position["brand"]))
    elif found.brands == sheet.cells(category):
        found = replace(found, brands=sheet.cells(None))
    if choices.group:
        keys = numbered(sheet.cells(position["group"]))
        pairs = zip(keys, found.keys, strict=True)
        archived = frozenset(new for new, old in pairs if old in found.archived)
        found = replace(found, keys=keys, archived=archived)
    return Reading(file, found, title, category, found.notation(category))


def layout_of(sheet: Sheet) -> ExportLayout:
    return next(filter(None, (shop.recognise(sheet) for shop in _SHOPS)), None) or _plain(sheet)


def titles_of(sheet: Sheet, layout: ExportLayout, column: int) -> list[str]:
    cells = list(map(unescape, sheet.cells(column))) if layout.shop else sheet.cells(column)
    better = layout.titles if column == layout.title else {}
    return [better.get(row, cell) for row, cell in enumerate(cells)]


def _plain(sheet: Sheet) -> ExportLayout:
    ids = next(filter(any, map(sheet.cells, sheet.find_all(*ID_NAMES))), sheet.cells(None))
    return ExportLayout(
        "",
        None,
        None,
        lambda column: Notation.guess(sheet.cells(column)),
        numbered(id if id and not is_placeholder(id) else "" for id in ids),
        sheet.named(*headers.BRAND),
        sheet.find_all(*headers.TAGS, *headers.DESCRIPTIONS),
    )


def settled_column(file: ShopFile, column: Column, shops_own: int | None) -> int:
    if shops_own is not None and column.name is None:
        return shops_own
    if column.role in file.position:
        return file.position[column.role]
    headless = isinstance(file.origin, Table) and not file.origin.has_header and file.sheet.rows
    first_row = file.sheet.rows[0] if headless else None
    raise WildtextError(f"{file.name}: {not_found(column, file.sheet.columns, first_row)}")
