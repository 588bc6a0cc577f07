"""Google Merchant feeds: every variant is a whole row, and they share an item group."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from wildtext.products.shops.importer import Importer, outside_taxonomy, splits_at
from wildtext.products.shops.layout import ExportLayout, numbered
from wildtext.products.shops.notation import TIGHT_COMMA, Notation
from wildtext.products.shops.sheet import Sheet

_OWN_HEADERS = ("google_product_category", "item_group_id", "image_link", "availability")
_LONGEST_TYPE = 750


def recognise(sheet: Sheet) -> ExportLayout | None:
    sheet = Sheet([name.removeprefix("g:") for name in sheet.columns], sheet.rows)
    title, own = sheet.find("title"), sheet.find("product_type")
    columns = sheet.find_all("product_type", "google_product_category", "fb_product_category")
    if title is None or not columns or not sheet.has("id", *_OWN_HEADERS[:2]):
        return None
    # A plain table may have these three headers too, and its own column of categories.
    if not sheet.has(*_OWN_HEADERS) and sheet.has("category", "categories", "label"):
        return None
    groups = sheet.named("item_group_id")
    keys = numbered(group or id for group, id in zip(groups, sheet.named("id"), strict=True))
    return ExportLayout(
        "Google Merchant",
        title,
        sheet.fullest(columns),
        lambda column: _own_notation(sheet.cells(column)) if column == own else Notation(html=True),
        keys,
        sheet.named("brand"),
        sheet.find_all("description"),
        titles=_shared_titles(groups, sheet.cells(title)),
        importer=MerchantImporter,
    )


class MerchantImporter(Importer):
    """The rules of support.google.com/merchants/answer/6324406. A feed is always sent whole.

    A product type is the shop's own text, which Google splits at every comma. Google's product
    category must be one of its predefined values.
    """

    def steps(self) -> list[str]:
        return [
            "Give this file to Merchant Center in place of the feed.",
            "If your shop generates the feed, make the same moves there, or the next undoes them.",
        ]

    def refusal(self, category: str, known: Collection[str]) -> str:
        if self.sheet.headers[self.column].endswith("productcategory"):
            return outside_taxonomy("Google", category, known)
        if len(category) > _LONGEST_TYPE:
            return f"a product type may have {_LONGEST_TYPE} characters"
        return splits_at(",", category)


def _own_notation(cells: list[str]) -> Notation:
    """Google splits product types at every comma, but a shop may mean one as part of a name."""
    guessed = Notation.guess(cell.replace("&gt;", ">") for cell in cells)
    return replace(
        guessed,
        between_paths=guessed.between_paths or TIGHT_COMMA,
        path_joiner=guessed.path_joiner if guessed.between_paths else ",",
        escaped="",
        html=any("&gt;" in cell or "&amp;" in cell for cell in cells),
    )


def _shared_titles(groups: list[str], titles: list[str]) -> dict[int, str]:
    """Just "Wool Rug", where the variants are "Wool Rug - S, Red" and "Wool Rug - S, Blue"."""
    members = defaultdict(list)
    for row, group in enumerate(groups):
        if group:
            members[group].append(row)
    shared: dict[int, str] = {}
    for rows in members.values():
        own = {titles[row] for row in rows}
        start = titles[rows[0]].rpartition(" - ")[0]
        is_shared = len(own) > 1 and all(title.startswith(f"{start} - ") for title in own)
        if is_shared and len(start) >= len(titles[rows[0]]) / 2:
            shared |= dict.fromkeys(rows, start)
    return shared
