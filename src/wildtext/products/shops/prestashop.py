"""PrestaShop: the layout that it imports, and the list of products that its back office exports."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from wildtext.products.shops import headers
from wildtext.products.shops.importer import Importer, Paths, splits_at
from wildtext.products.shops.layout import ExportLayout, keys_where, numbered
from wildtext.products.shops.notation import Notation
from wildtext.products.shops.sheet import Sheet

_HINT = re.compile(r"[(*#].*", re.DOTALL)
_REFERENCE = ("reference", "référence", "referencia", "referência", "riferimento", "artikel-nr.")
_ACTIVE = ("active", "actif", "activo", "attivo", "aktiv", "status", "état", "estado", "stato")
_ONE_NAME = Notation(name_joiner="/")


def recognise(sheet: Sheet) -> ExportLayout | None:
    hinted = {at for at, name in enumerate(sheet.columns) if "x,y,z" in name.replace(" ", "")}
    sheet = Sheet([_HINT.sub("", name) for name in sheet.columns], sheet.rows)
    id = sheet.find("Product ID", "ID", "ID produit", "ID de producto")
    listed = id == 0 and sheet.find(*headers.NAME) == 2 and sheet.find(*_REFERENCE) == 3
    if not (hinted or (listed and sheet.has(*headers.CATEGORY))):
        return None
    title = sheet.find(*headers.NAME)
    category = sheet.find(*headers.CATEGORIES, *headers.CATEGORY)
    if 3 in hinted and None in (title, category):
        title, category = 2, 3
    references = sheet.named(*_REFERENCE)
    by_reference = not any(sheet.cells(id)) and len(set(references)) == len(references)
    key = sheet.find(*_REFERENCE) if by_reference else id
    keys = numbered(sheet.cells(key))
    return ExportLayout(
        "PrestaShop",
        title,
        category,
        lambda column: Notation(",", ",", "/", "/") if column in hinted else _ONE_NAME,
        keys,
        sheet.named(*headers.BRAND),
        sheet.find_all(*headers.TAGS, *headers.DESCRIPTIONS),
        archived=keys_where(keys, sheet.named(*_ACTIVE), "0", skip=frozenset()),
        importer=partial(
            PrestaShopImporter, key=key, by_reference=by_reference, is_list=not hinted
        ),
    )


@dataclass(frozen=True)
class PrestaShopImporter(Importer):
    """The rules of `productImport` in controllers/admin/AdminImportController.php.

    It loads the product, sets the mapped columns, and replaces all its categories; the first
    becomes the default. The cell is split at commas, a number is a category's id, and
    `Category::searchByPath` splits a path at slashes. Unless ids are forced or references
    matched, one language's friendly URL is copied to all the others.
    """

    key: int | None
    by_reference: bool
    # The back office's list of products, as opposed to the layout of an import.
    is_list: bool

    separator = ";"

    def steps(self) -> list[str]:
        option = "Use product reference as key" if self.by_reference else "Force all ID numbers"
        return [
            "In PrestaShop, go to Advanced Parameters > Import, choose Products, and add the file.",
            f'Turn on "{option}". Leave "Delete all products before import" off.',
            "On the next page, skip 1 row, and match each column to the field of its name.",
        ]

    def refusal(self, category: str, known: Collection[str]) -> str:
        if self.is_list or category in known:
            return ""
        if category.isdecimal():
            return "the import would take this name for a category's id"
        if set(category.replace(" > ", "")) & set("<>;=#{}"):
            return "PrestaShop allows none of <>;=#{} in a name"
        return splits_at(",/", category)

    def obstacle(self, rows: Sequence[int]) -> str:
        if self.is_list:
            return "the list shows one category of each product, and an import would drop the rest"
        return self._lacks_id(rows, self.key)

    def import_file(self, moved: Paths) -> Sheet:
        cells = {row: ",".join(paths) for row, paths in moved.items()}
        return self._extract(cells, [] if self.key is None else [self.key])
