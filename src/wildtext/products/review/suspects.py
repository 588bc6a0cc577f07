"""An audited table as a review shows it: each product once, with its evidence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, open_table
from wildtext.products.catalogue.reading import Choices
from wildtext.products.shops.sheet import without_guard

# Suggestions at least this confident can be accepted together.
SURE = 0.9

_NEEDED = (
    *("product_key", "product_title", "judged_label"),
    *("suggested_label", "suspicion", "flagged"),
)
_OPTIONAL = "suggestion_confidence", "similar_products", "read_with"
# "title [category] | ...", in which a backslash escapes a bracket, a bar or itself.
_SPECIAL, _ESCAPED = re.compile(r"[\[\]|\\]"), re.compile(r"\\(.)")
_SIMILAR = re.compile(r"((?:\\.|[^\\])+?) \[((?:\\.|[^\[\]\\])*)\](?: \| |$)")
_SIMILAR_TITLE, _SIMILAR_CELL = 120, 2000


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
    # The chance that the suggestion is right.
    confidence: float = 0.0
    # It needs a category, and the shop has none for it.
    nothing_fits: bool = False

    @property
    def needs_a_look(self) -> bool:
        return self.flagged or bool(self.suggestion) or self.nothing_fits

    @property
    def is_sure(self) -> bool:
        """Whether it only lacks a category, and its suggestion needs no second look."""
        return bool(self.suggestion) and not self.flagged and self.confidence >= SURE

    @property
    def rival(self) -> str:
        """Where it would go if it is misfiled, even if it is not flagged. It may be empty."""
        return self.suggestion or (self.similar[0][1] if self.similar else "")


def read_audited(path: Path) -> list[Suspect]:
    """Flagged products, then those without a category, then the others, most suspect first."""
    roles = (*_NEEDED, *_OPTIONAL)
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
    return sorted(
        products.values(), key=lambda one: (not one.flagged, not one.needs_a_look, -one.suspicion)
    )


def similar_as_cell(similar: Iterable[tuple[str, object]]) -> str:
    escape = partial(_SPECIAL.sub, r"\\\g<0>")
    return " | ".join(
        f"{escape(title[:_SIMILAR_TITLE])} [{escape(str(label))}]" for title, label in similar
    )


def similar_in_cell(cell: str) -> list[tuple[str, str]]:
    plain = partial(_ESCAPED.sub, r"\1")
    return [(plain(title), plain(label)) for title, label in _SIMILAR.findall(cell[:_SIMILAR_CELL])]


def _suspect(cells: dict[str, str], path: Path) -> Suspect:
    def chance(column: str) -> float:
        try:
            value = float(cells.get(column, "").replace(",", ".") or 0)
        except ValueError as error:
            raise WildtextError(f"{path}: {cells[column][:40]!r} is no {column}") from error
        return value if 0 <= value <= 1 else 0.0

    category, suggestion = cells["judged_label"], cells["suggested_label"]
    confidence = chance("suggestion_confidence")
    return Suspect(
        cells["product_key"],
        cells["product_title"],
        category,
        "" if suggestion == category else suggestion,
        chance("suspicion"),
        cells["flagged"].lower() in ("true", "1", "yes", "wahr", "vrai", "verdadero"),
        similar_in_cell(cells.get("similar_products", "")),
        cells.get("read_with", ""),
        confidence=confidence,
        nothing_fits=bool(cells["product_title"]) and not (suggestion or confidence),
    )
