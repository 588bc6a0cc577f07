"""Magento: a configurable product lists its variants, and store views repeat a SKU.

In Magento 1, rows without a SKU continue the product above, with one more category or variant.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from wildtext.products.shops.importer import Importer, Paths, splits_at
from wildtext.products.shops.layout import ExportLayout, carried_down, keys_where, rows_where
from wildtext.products.shops.notation import TIGHT_COMMA, Notation
from wildtext.products.shops.sheet import Sheet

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
        importer=MagentoImporter,
    )


class MagentoImporter(Importer):
    """The rules of CatalogImportExport/Model/Import/Product.php in Magento 2.

    With Add/Update, `_saveProductCategories` only ever adds. Replace is no way out, since it
    deletes the product and makes it anew. Product/CategoryProcessor.php splits the cell at every
    comma, and creates the categories that are missing. The name is left out of the file, since
    `getUrlKey` of some versions makes a new address from it.
    """

    def steps(self) -> list[str]:
        return [
            "In Magento, go to System > Data Transfer > Import, and choose Products.",
            'Set Import Behavior to "Add/Update". "Replace" would lose reviews and ids.',
        ]

    def refusal(self, category: str, known: Collection[str]) -> str:
        return splits_at(",", category) if self.only_adds() else ""

    def obstacle(self, rows: Sequence[int]) -> str:
        if "_type" in self.sheet.columns:
            return "wildtext writes no import file for Magento 1"
        return self._lacks_id(rows, self.sheet.find("sku"))

    def only_adds(self) -> bool:
        return self.column == self.sheet.find("categories", "_category")

    def import_file(self, moved: Paths) -> Sheet:
        # A present category with a comma would be split. Left out, it stays all the same.
        cells = {
            row: ",".join(path for path in paths if "," not in path or not self.only_adds())
            for row, paths in moved.items()
        }
        extract = self._extract(cells, self.sheet.find_all("sku"))
        return Sheet([name.lower() for name in extract.columns], extract.rows)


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
