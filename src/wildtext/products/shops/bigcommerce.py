"""BigCommerce: a product's row is followed by those of its variants, rules and images."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from wildtext.products.shops.importer import Importer, Paths, splits_at
from wildtext.products.shops.layout import ExportLayout, carried_down, keys_where, rows_where
from wildtext.products.shops.notation import LEVELS, Notation
from wildtext.products.shops.sheet import Sheet

_SLASH = r"(?<!\\)/"
_ITEMS = {"product", "sku", "rule", "variant", "image", "video", ""}


@dataclass(frozen=True)
class _Details(Notation):
    """The default template's "Category Name: Rugs, Category Path: Home/Rugs"."""

    def read(self, path: str) -> str:
        return super().read(_path_in(path))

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
        importer=BigCommerceImporter,
    )


class BigCommerceImporter(Importer):
    """The rules of two articles at support.bigcommerce.com/articles/en_US/Knowledge/.

    Updating-via-Import: the legacy tool needs Product ID, Product Name and Category.
    Supported-Product-Fields: the modern one needs Item and ID, and other columns may be left out.
    Its exports list categories by their ids.
    """

    def steps(self) -> list[str]:
        return [
            "In BigCommerce, go to Products > Import, and add the file.",
            "Choose to overwrite existing products, and match each column to its own field.",
        ]

    def refusal(self, category: str, known: Collection[str]) -> str:
        if self.sheet.has("Item") and all(map(str.isdecimal, known)) and not category.isdecimal():
            return "this column takes the ids of categories, and not their names"
        return splits_at(";", category)

    def obstacle(self, rows: Sequence[int]) -> str:
        return self._lacks_id(rows, self.sheet.find("Product ID", "ID"))

    def import_file(self, moved: Paths) -> Sheet:
        cells = {row: ";".join(map(_path_in, paths)) for row, paths in moved.items()}
        needed = "Item Type", "Item", "Product ID", "ID", "Product Name", "Name"
        extract = self._extract(cells, self.sheet.find_all(*needed))
        if self.column != self.sheet.find("Category Details"):
            return extract
        # The default export template has headers that the importer does not know.
        renamed = {"name": "Product Name", "categorydetails": "Category"}
        return Sheet(list(map(renamed.get, extract.headers, extract.columns)), extract.rows)


def _path_in(details: str) -> str:
    return details.rpartition("Category Path:")[2].strip()
