"""Wix: rows share a handle, and a column tells a product's row from its variants' and media's."""

from collections.abc import Collection

from wildtext.products.shops.importer import Importer, splits_at
from wildtext.products.shops.layout import ExportLayout, carried_down, keys_where, rows_where
from wildtext.products.shops.notation import Notation
from wildtext.products.shops.sheet import Sheet


def recognise(sheet: Sheet) -> ExportLayout | None:
    if not (sheet.has("fieldType") and sheet.has("handleId", "handle")):
        return None
    variants = rows_where(kind.lower() != "product" for kind in sheet.named("fieldType"))
    handles = enumerate(sheet.named("handleId", "handle"))
    keys = carried_down(own or (None if row in variants else "") for row, own in handles)
    return ExportLayout(
        "Wix",
        sheet.find("name"),
        sheet.find("collection", "categorySlugs"),
        lambda _: Notation(";", ";"),
        keys,
        sheet.named("brand"),
        sheet.find_all("description", "plainDescription"),
        variants,
        archived=keys_where(keys, sheet.named("visible"), "false", skip=variants),
        importer=WixImporter,
    )


class WixImporter(Importer):
    """It is given its own template, whole: support.wix.com, "Wix Stores: Importing Products"."""

    def steps(self) -> list[str]:
        return [
            "In Wix, go to Store Products > More Actions > Import, and add the file.",
            "It also holds stock and prices, so make it from an export of just now.",
        ]

    def refusal(self, category: str, known: Collection[str]) -> str:
        return splits_at(";", category)
