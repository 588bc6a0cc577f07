"""Shopify: rows share a handle, and only the first of them describes the product."""

from wildtext.products.shops.layout import ExportLayout, Sheet, carried_down, keys_where, rows_where
from wildtext.products.shops.notation import Notation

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


def recognise(sheet: Sheet) -> ExportLayout | None:
    handle, title = sheet.find("Handle", "URL handle"), sheet.find("Title")
    if handle is None or title is None:
        return None
    titles = sheet.cells(title)
    keys = carried_down(
        own if own or name else None for own, name in zip(sheet.cells(handle), titles, strict=True)
    )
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
    )
