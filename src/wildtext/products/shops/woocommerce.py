"""WooCommerce: a variation names its parent. Headers are translated, and product types are not."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from wildtext.products.shops import headers
from wildtext.products.shops.importer import Importer, Paths
from wildtext.products.shops.layout import ExportLayout, keys_where, numbered, rows_where
from wildtext.products.shops.notation import Notation
from wildtext.products.shops.sheet import Sheet

_TYPE = re.compile(r"(?:simple|variable|variation|grouped|external)(?:$|,|[-_ ]subscription)", re.I)
_STATES = {"1", "0", "2", "-1", "'-1"}
_OWN_HEADERS = ("Regular price", "Is featured?", "Visibility in catalog", "In stock?")
_SKU = ("SKU", "UGS", "Artikelnummer", "REF", "COD", "Артикул")
_PUBLISHED = ("Published", "Publié", "Publicado", "Veröffentlicht", "Pubblicato", "Опубликован")
_NOTATION = Notation(r"(?<!\\),", ", ", escaped=",", html=True)


def recognise(sheet: Sheet) -> ExportLayout | None:
    """Columns under unknown headers are found by their place in the export's fixed order."""
    top = Sheet(sheet.columns, sheet.rows[:1000])
    type_ = _first(top, range(len(sheet.columns)), lambda cells: _mostly(cells, _TYPE.match))
    if type_ is None and not (sheet.has(*_OWN_HEADERS) and sheet.has("Categories")):
        return None
    after_type = 0 if type_ is None else type_ + 1
    published = sheet.find(*_PUBLISHED)
    if published is None:
        near = range(after_type + 1, after_type + 4)
        published = _first(top, near, lambda cells: _mostly(cells, _STATES.__contains__))
    title, sku = sheet.find(*headers.NAME), sheet.find(*_SKU)
    if title is None and published and published - 1 not in (type_, sku):
        title = published - 1
    if sku is None and type_ is not None and title is not None and title > after_type:
        sku = after_type
    id = 0 if type_ == 1 and not sheet.has("ID") else sheet.find("ID")
    keys, variants = _products(sheet, sheet.cells(type_), sheet.cells(id), sheet.cells(sku))
    return ExportLayout(
        "WooCommerce",
        title,
        _category_column(sheet),
        lambda _: _NOTATION,
        keys,
        sheet.named(*headers.BRAND),
        sheet.find_all(*headers.TAGS, *headers.DESCRIPTIONS),
        variants,
        archived=keys_where(keys, sheet.cells(published), "0", skip=variants),
        importer=partial(WooCommerceImporter, id=id, sku=sku),
    )


@dataclass(frozen=True)
class WooCommerceImporter(Importer):
    """The rules of includes/import/class-wc-product-csv-importer.php in WooCommerce 11.

    `import` finds a product by its ID, else its SKU, and sets only the columns that are present.
    `parse_categories_field` replaces the product's categories and creates any that are missing.
    It does not remove the apostrophe that the exporter puts before "-50% Sale", so none is written.
    """

    id: int | None
    sku: int | None

    def steps(self) -> list[str]:
        return [
            "In WooCommerce, go to Products > All Products > Import, and choose the file.",
            'Tick "Update existing products". Without it, nothing changes.',
        ]

    def obstacle(self, rows: Sequence[int]) -> str:
        return self._lacks_id(rows, self.id, self.sku)

    def import_file(self, moved: Paths) -> Sheet:
        skus = self.sheet.cells(self.sku)
        uses = Counter(filter(None, skus))
        # Translations share a SKU, and the importer fails a row whose SKU another product has.
        is_shared = self.id is not None and any(uses[skus[row]] > 1 for row in moved)
        ids = [at for at in (self.id, None if is_shared else self.sku) if at is not None]
        return self._extract({row: _NOTATION.join(paths) for row, paths in moved.items()}, ids)


def _products(
    sheet: Sheet, types: list[str], ids: list[str], skus: list[str]
) -> tuple[list[str], frozenset[int]]:
    references = [f"id:{id}" if id else "" for id in ids]
    variations = rows_where("variation" in kind.lower() for kind in types)
    parents = sheet.cells(_parent_column(sheet, variations, {*skus, *references} - {""}))
    variations |= rows_where(
        parent and not kind for parent, kind in zip(parents, types, strict=True)
    )
    products = [row for row in range(len(types)) if row not in variations]
    # Translations of a product share its SKU, and each has its own categories.
    uses = Counter(skus[row] for row in products)
    keys = numbered(
        sku if sku and (uses[sku] <= 1 or not reference) else reference
        for sku, reference in zip(skus, references, strict=True)
    )
    names = {row: {skus[row], references[row]} - {""} for row in products}
    key_of = {name: keys[row] for row in reversed(products) for name in names[row]}
    for row, parent in enumerate(parents):
        if row in names:
            key_of |= dict.fromkeys(names[row], keys[row])
        elif parent:
            keys[row] = key_of.get(parent) or key_of.get(f"id:{parent}") or parent
    return keys, variations


def _parent_column(sheet: Sheet, variations: frozenset[int], names: set[str]) -> int | None:
    """Under an unknown header, the column in which variations name another row's SKU or id."""
    if sheet.has("Parent") or not variations:
        return sheet.find("Parent")

    def evidence(column: int) -> int:
        cells = enumerate(sheet.cells(column))
        naming = (row for row, cell in cells if cell in names or cell.startswith("id:"))
        return sum(1 if row in variations else -1 for row in naming)

    counts = {column: evidence(column) for column in range(len(sheet.columns))}
    best = max(counts, key=counts.__getitem__, default=None)
    return best if best is not None and counts[best] > 0 else None


def _category_column(sheet: Sheet) -> int | None:
    named = sheet.find(*headers.CATEGORIES, *headers.CATEGORY)
    if named is not None:
        return named
    # In a full export, tags and the shipping class stand between the categories and the images.
    later = range(20, len(sheet.columns))
    images = _first(sheet, later, lambda cells: _mostly(cells, lambda c: c.startswith("http")))
    return None if images is None else images - 3


def _first(sheet: Sheet, columns: range, fits: Callable[[list[str]], bool]) -> int | None:
    return next((c for c in columns if c < len(sheet.columns) and fits(sheet.cells(c))), None)


def _mostly(cells: list[str], fits: Callable[[str], object]) -> bool:
    filled = [cell for cell in cells if cell]
    return sum(bool(fits(cell)) for cell in filled) > len(filled) / 2
