"""Shopify: rows share a handle, and only the first of them describes the product."""

import re
from collections.abc import Collection, Sequence

from wildtext.products.shops.importer import Importer, Paths, outside_taxonomy
from wildtext.products.shops.layout import ExportLayout, carried_down, keys_where, rows_where
from wildtext.products.shops.notation import Notation
from wildtext.products.shops.sheet import Sheet

# Shopify's taxonomy, under each header that it has had, and the shop's own type.
_CATEGORIES = (
    "Product Category",
    "Type",
    "Custom Product Type",
    "Product Type",
    "Standardized Product Type",
    "Standard Product Type",
    "Category",
    "Collection",
    "Google Shopping / Google Product Category",
)
_TAXONOMY = "Product Category", "Standardized Product Type", "Standard Product Type", "Category"
_OPTION = re.compile(r"option\d(name|value|linkedto)")


def recognise(sheet: Sheet) -> ExportLayout | None:
    title = sheet.find("Title")
    if title is None or not sheet.has("Handle", "URL handle"):
        return None
    titles, keys = sheet.cells(title), _handles(sheet)
    variants = rows_where(not name for name in titles)
    category = sheet.fullest(sheet.find_all(*_CATEGORIES))
    return ExportLayout(
        "Shopify",
        title,
        category,
        lambda _: Notation(),
        keys,
        sheet.named("Vendor"),
        sheet.find_all("Tags", "Body (HTML)", "Body HTML", "Description"),
        variants,
        archived=keys_where(keys, sheet.named("Status"), "archived", skip=variants),
        importer=ShopifyImporter,
    )


class ShopifyImporter(Importer):
    """The rules of help.shopify.com/en/manual/products/import-export/using-csv, read in copies.

    An update needs the handle and the title. A column that is left out keeps its value, and one
    that is present is overwritten. Variants are matched by their options, and can be deleted where
    those are missing, so each variant's row is written with its options and nothing else.
    The taxonomy and its metafields: help.shopify.com/en/manual/products/details/product-category.
    """

    def steps(self) -> list[str]:
        return [
            "In Shopify, go to Products > Import, and add the file.",
            'Tick "Overwrite products with matching handles". Without it, nothing changes.',
        ]

    def refusal(self, category: str, known: Collection[str]) -> str:
        if self.column == self.sheet.find(_CATEGORIES[-1]):
            return outside_taxonomy("Google", category, known)
        return outside_taxonomy("Shopify", category, known) if self._is_taxonomy() else ""

    def obstacle(self, rows: Sequence[int]) -> str:
        linked = (self.sheet.rows[row][at] for row in rows for at in self._options("linkedto"))
        if self._is_taxonomy() and any("metafields.shopify." in cell for cell in linked):
            return "its options are linked to metafields of its present category"
        return self._lacks_id(rows, self.sheet.find("Handle", "URL handle"))

    def only_adds(self) -> bool:
        return self.column == self.sheet.find("Collection")

    def import_file(self, moved: Paths) -> Sheet:
        handles, old = _handles(self.sheet), self.sheet.cells(self.column)
        products, values = {handles[row] for row in moved}, self._options("value")
        cells = {
            row: ", ".join(moved[row]) if row in moved else old[row]
            for row, own in enumerate(self.sheet.rows)
            if handles[row] in products and (row in moved or any(own[at] for at in values))
        }
        names = self.sheet.find_all("Handle", "URL handle", "Title")
        return self._extract(cells, [*names, *self._options("name", "value", "linkedto")])

    def _is_taxonomy(self) -> bool:
        return self.column in self.sheet.find_all(*_TAXONOMY)

    def _options(self, *parts: str) -> list[int]:
        found = map(_OPTION.fullmatch, self.sheet.headers)
        return [at for at, option in enumerate(found) if option and option[1] in parts]


def _handles(sheet: Sheet) -> list[str]:
    rows = zip(sheet.named("Handle", "URL handle"), sheet.named("Title"), strict=True)
    return carried_down(handle if handle or title else None for handle, title in rows)
