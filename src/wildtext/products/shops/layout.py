"""What a shop's module finds in its export: the columns, and which rows are one product."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from wildtext.products.shops.importer import Importer
from wildtext.products.shops.notation import Notation
from wildtext.products.shops.sheet import Sheet


@dataclass(frozen=True)
class ExportLayout:
    """Columns go by position and rows by index. Rows with the same key are one product."""

    shop: str
    title: int | None
    category: int | None
    # Given the category column, which the user may choose.
    notation: Callable[[int], Notation]
    keys: list[str]
    brands: list[str]
    details: Sequence[int] = ()
    variants: frozenset[int] = frozenset()
    # Variants on whose rows this shop repeats the product's categories.
    repeating: frozenset[int] = frozenset()
    archived: frozenset[str] = frozenset()
    # Replacements for the title column, as where it names a variant and not the product.
    titles: dict[int, str] = field(default_factory=dict)
    importer: Callable[[Sheet, int], Importer] = Importer


def numbered(keys: Iterable[str]) -> list[str]:
    """A row without a key is a product of its own."""
    return [key or f"row {number}" for number, key in enumerate(keys, 1)]


def carried_down(keys: Iterable[str | None]) -> list[str]:
    """None marks a row that continues the product above it."""
    found: list[str] = []
    for number, key in enumerate(keys, 1):
        found.append(found[-1] if key is None and found else key or f"row {number}")
    return found


def rows_where(flags: Iterable[object]) -> frozenset[int]:
    return frozenset(row for row, flag in enumerate(flags) if flag)


def keys_where(
    keys: list[str], cells: list[str], *values: str, skip: frozenset[int]
) -> frozenset[str]:
    """The products whose own row, not a variant's, has one of the values."""
    return frozenset(
        keys[r] for r, cell in enumerate(cells) if cell.lower() in values and r not in skip
    )
