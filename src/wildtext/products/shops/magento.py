"""Magento: a configurable product lists its variants, and store views repeat a SKU.

In Magento 1, rows without a SKU continue the product above, with one more category or variant.
"""

import re
from collections import Counter

from wildtext.products.shops.layout import ExportLayout, Sheet, carried_down, keys_where, rows_where
from wildtext.products.shops.notation import TIGHT_COMMA, Notation

_OWN_HEADERS = (
    "store_view_code",
    "attribute_set_code",
    "configurable_variations",
    "product_websites",
    "_root_category",
)
_SLASH = r"(?<!\\)/"
_DEFAULT_ROOT = "Default Category"
_VARIANT_SKU = re.compile(r"(?:^|[|,])sku=([^|]*?)(?=,\w+=|\||$)")
_BRAND = re.compile(r'(?:^|,)(?:manufacturer|brand)=("[^"]*"|[^=]*?)(?=,\w+=|$)')


def recognise(sheet: Sheet) -> ExportLayout | None:
    category = sheet.find("categories", "_category")
    rooted = any(cell.startswith(f"{_DEFAULT_ROOT}/") for cell in sheet.cells(category))
    if not (sheet.has("sku") and (rooted or sheet.has(*_OWN_HEADERS))):
        return None
    written = sheet.named("sku")
    first_version = "_type" in sheet.columns
    skus = carried_down(sku or (None if first_version else "") for sku in written)
    keys = _products(sheet, skus)
    views = rows_where(sheet.named("store_view_code", "_store"))
    # A product that has only store views' rows is described by them.
    described = {sku for row, sku in enumerate(skus) if row not in views and written[row]}
    extras = rows_where(
        sku in described and (row in views or not written[row]) for row, sku in enumerate(skus)
    )
    children = rows_where(key != sku for key, sku in zip(keys, skus, strict=True)) - extras
    categories = sheet.cells(category)
    repeats = sum(bool(categories[row]) for row in children) > len(children) / 2
    variants = children | extras
    return ExportLayout(
        "Magento",
        sheet.find("name"),
        category,
        lambda column: _notation(sheet.cells(column), first_version),
        keys,
        _brands(sheet),
        sheet.find_all("short_description", "description"),
        variants,
        children if repeats else frozenset(),
        keys_where(keys, sheet.named("product_online", "status"), "0", "2", skip=variants),
    )


def _products(sheet: Sheet, skus: list[str]) -> list[str]:
    """A variant of several products goes with the first. SKUs ignore case."""
    parent_of: dict[str, str] = {}
    lists = sheet.named("configurable_variations"), sheet.named("_super_products_sku")
    for sku, listed, single in zip(skus, *lists, strict=True):
        for child in filter(None, [*_VARIANT_SKU.findall(listed), single]):
            parent_of.setdefault(child.strip().casefold(), sku)
    return [parent_of.get(sku.casefold(), sku) for sku in skus]


def _brands(sheet: Sheet) -> list[str]:
    listed = map(_BRAND.search, sheet.named("additional_attributes"))
    return [
        own or (found[1].strip('"') if found else "")
        for own, found in zip(sheet.named("manufacturer", "brand"), listed, strict=True)
    ]


def _notation(cells: list[str], first_version: bool) -> Notation:
    if first_version:
        return Notation(None, ",", _SLASH, "/", "/")
    deep = (cell for cell in cells if re.search(_SLASH, cell))
    tops = Counter(re.split(f"{_SLASH}|{TIGHT_COMMA}", cell)[0] for cell in deep)
    root, uses = (tops.most_common(1) or [(_DEFAULT_ROOT, 0)])[0]
    if _DEFAULT_ROOT in tops or not tops:
        root = _DEFAULT_ROOT if tops or _DEFAULT_ROOT in cells else ""
    elif uses < 0.9 * tops.total():
        root = ""
    if not root:
        return Notation(TIGHT_COMMA, ",", _SLASH, "/", "/")
    # A comma in a name is not escaped, and an import may use another separator.
    before_root = rf"[,;|\n] ?(?={re.escape(root)}(?:[/,;|\n]|$))"
    used = next(filter(None, (re.search(before_root, cell) for cell in cells)), [","])[0]
    return Notation(f"{before_root}|{TIGHT_COMMA}", used, _SLASH, "/", "/", root=root)
