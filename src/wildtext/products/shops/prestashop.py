"""PrestaShop: the layout that it imports, and the list of products that its back office exports."""

import re

from wildtext.products.shops import headers
from wildtext.products.shops.layout import ExportLayout, Sheet, keys_where, numbered
from wildtext.products.shops.notation import Notation

_HINT = re.compile(r"[(*#].*", re.DOTALL)
_REFERENCE = ("reference", "référence", "referencia", "referência", "riferimento", "artikel-nr.")
_ACTIVE = ("active", "actif", "activo", "attivo", "aktiv", "status", "état", "estado", "stato")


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
    ids, references = sheet.cells(id), sheet.named(*_REFERENCE)
    keys = numbered(ids if any(ids) or len(set(references)) < len(references) else references)
    return ExportLayout(
        "PrestaShop",
        title,
        category,
        lambda column: Notation(",", ",", "/", "/") if column in hinted else Notation(),
        keys,
        sheet.named(*headers.BRAND),
        sheet.find_all(*headers.TAGS, *headers.DESCRIPTIONS),
        archived=keys_where(keys, sheet.named(*_ACTIVE), "0", skip=frozenset()),
    )
