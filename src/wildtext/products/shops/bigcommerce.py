"""BigCommerce: a product's row is followed by those of its variants, rules and images."""

from dataclasses import dataclass

from wildtext.products.shops.layout import ExportLayout, Sheet, carried_down, keys_where, rows_where
from wildtext.products.shops.notation import LEVELS, Notation

_SLASH = r"(?<!\\)/"
_ITEMS = {"product", "sku", "rule", "variant", "image", "video", ""}


@dataclass(frozen=True)
class _Details(Notation):
    """The default template's "Category Name: Rugs, Category Path: Home/Rugs"."""

    def read(self, path: str) -> str:
        return super().read(path.rpartition("Category Path:")[2])

    def write(self, category: str) -> str:
        name = category.rpartition(LEVELS)[2]
        return f"Category Name: {name}, Category Path: {super().write(category)}"


def recognise(sheet: Sheet) -> ExportLayout | None:
    items = [item.lower() for item in sheet.named("Item Type", "Item")]
    details = sheet.find("Category Details")
    if details is None and not ("product" in items and _ITEMS.issuperset(items)):
        return None
    title = sheet.find("Product Name", "Name")
    variants = rows_where(
        item != "product" and (item or not name)
        for item, name in zip(items, sheet.cells(title), strict=True)
    )
    ids, skus = sheet.named("Product ID", "ID"), sheet.named("Product Code/SKU", "SKU", "Code")
    keys = carried_down(
        None if row in variants else ids[row] or skus[row] for row in range(len(ids))
    )
    visible = sheet.named("Product Visible?", "Product Visible", "Is Visible")
    return ExportLayout(
        "BigCommerce",
        title,
        sheet.find("Category", "Categories", "Category String", "Category Details"),
        lambda column: (
            _Details(r"\|(?=Category )", "|", _SLASH, "/", "/")
            if column == details
            else Notation(r"(?<!&amp);", ";", _SLASH, "/", "/")
        ),
        keys,
        sheet.named("Brand Name", "Brand", "Brand ID"),
        sheet.find_all("Search Keywords", "Product Description", "Description"),
        variants,
        archived=keys_where(keys, visible, "n", "no", "false", "0", skip=variants),
    )
