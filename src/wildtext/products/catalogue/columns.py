"""The columns of a table of products, and their usual headers."""

from collections.abc import Sequence
from dataclasses import dataclass

from wildtext.common.tables import Column
from wildtext.common.tables.columns import fold
from wildtext.products.shops import headers

TITLE_NAMES = ("title", "product title", "product name", "name", "text")
CATEGORY_NAMES = ("category", "category label", "category name", "label", "categories", "class")
# A bare "id" comes last, since it is sometimes only a row number.
ID_NAMES = ("sku", "handle", "product id", "item id", "product code", "asin", "gtin", "ean", "id")


def title_column(name: str | None, option: str, guess: bool = False) -> Column:
    return Column("title", name, usual=TITLE_NAMES, option=option, guess=guess)


def category_column(name: str | None, option: str) -> Column:
    return Column("category", name, usual=CATEGORY_NAMES, option=option)


@dataclass(frozen=True)
class EvidenceColumns:
    """The headers that a classifier was trained with, to find them again in what it classifies."""

    brand: str | None = None
    also: Sequence[str] = ()

    def find(self, columns: Sequence[str], named: dict[str, int]) -> tuple[int | None, list[int]]:
        """The places of the brand and of the other details: as `named`, as trained, or usual."""
        place = {fold(name): at for at, name in enumerate(columns) if at != named["title"]}

        def found(role: str, *names: str) -> list[int]:
            chosen = [at for key, at in named.items() if key.startswith(role)]
            return list(
                dict.fromkeys(chosen + [place[key] for key in map(fold, names) if key in place])
            )

        brands = found("brand", self.brand or "", *headers.BRAND)
        details = found("also", *self.also, *headers.TAGS, *headers.DESCRIPTIONS, "body (html)")
        return brands[0] if brands else None, details
