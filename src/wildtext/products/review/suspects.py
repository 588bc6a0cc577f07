"""An audited table as a review shows it: each product once, with its evidence."""

import re
from dataclasses import dataclass
from pathlib import Path

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, open_table
from wildtext.products.catalogue.reading import Choices
from wildtext.products.shops.sheet import without_guard

MAX_TO_CHECK = 20_000
MAX_UNFLAGGED = 2_000

_NEEDED = (
    *("product_key", "product_title", "judged_label"),
    *("suggested_label", "suspicion", "flagged"),
)
_SIMILAR = re.compile(r"(.+?) \[([^\[\]]*)\](?: \| |$)")


@dataclass
class Suspect:
    key: str
    title: str
    category: str
    # Empty where the audit has no other category to offer.
    suggestion: str
    suspicion: float
    flagged: bool
    # Titles with their categories.
    similar: list[tuple[str, str]]
    read_with: str
    # The product's whole cell of categories.
    listed: str = ""
    rows: int = 0

    @property
    def needs_a_look(self) -> bool:
        return self.flagged or bool(self.suggestion)


@dataclass(frozen=True)
class Audited:
    """Flagged products, then those without a category, then the most suspect of the others."""

    suspects: list[Suspect]
    categories: list[str]
    products: int


def read_audited(path: Path) -> Audited:
    roles = (*_NEEDED, "similar_products", "read_with")
    wanted = [Column(role, usual=[role], required=False) for role in roles]
    products: dict[str, Suspect] = {}
    with open_table(path, *wanted) as table:
        if missing := [role for role in _NEEDED if role not in table.position]:
            raise WildtextError(
                f"{path} has no column {missing[0]}; review what `wildtext products audit` wrote"
            )
        for row in table:
            cells = {role: without_guard(row[at]) for role, at in table.position.items()}
            if (key := cells["product_key"]) not in products:
                products[key] = _suspect(cells, path)
            product = products[key]
            product.rows += 1
            label = Choices.parse(product.read_with).label
            if label in table.columns and not product.listed:
                product.listed = without_guard(row[table.columns.index(label)])
    ranked = sorted(products.values(), key=lambda one: (not one.flagged, -one.suspicion))
    to_check = [one for one in ranked if one.needs_a_look][:MAX_TO_CHECK]
    others = [one for one in ranked if one.title and not one.needs_a_look][:MAX_UNFLAGGED]
    categories = {name for one in ranked for name in (one.category, one.suggestion) if name}
    return Audited(to_check + others, sorted(categories), len(products))


def _suspect(cells: dict[str, str], path: Path) -> Suspect:
    try:
        suspicion = float(cells["suspicion"].replace(",", ".") or 0)
    except ValueError as error:
        raise WildtextError(f"{path}: {cells['suspicion'][:40]!r} is no suspicion") from error
    category, suggestion = cells["judged_label"], cells["suggested_label"]
    return Suspect(
        cells["product_key"],
        cells["product_title"],
        category,
        "" if suggestion == category else suggestion,
        suspicion if 0 <= suspicion <= 1 else 0.0,
        cells["flagged"].lower() in ("true", "1", "yes", "wahr", "vrai", "verdadero"),
        _SIMILAR.findall(cells.get("similar_products", "")[:2000]),
        cells.get("read_with", ""),
    )
