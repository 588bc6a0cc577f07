"""What identifies a product from one export to the next: never its title or its row number.

A product is known by the source's own id or, without one, by the content of its row. Its
fingerprint adds what a reviewer saw: the title and the categories.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from xxhash import xxh3_64_hexdigest

from wildtext.products.catalogue.labels import is_placeholder, label_key
from wildtext.products.shops.sheet import Sheet, without_guard

_CONTENT_ID = re.compile(r"row #[\da-f]{16}")
_NUMBER = re.compile(r"[-+]?\d{1,14}(?:[.,]\d{1,14})?")


def content_id(sheet: Sheet, row: int, category: int) -> str:
    """The id of a row that has none. The category is left out, so it is the same after a move."""
    cells = (
        f"{header}={as_value(cell)}"
        for at, (header, cell) in enumerate(zip(sheet.headers, sheet.rows[row], strict=True))
        if at != category and cell.strip()
    )
    return f"row #{digest(sorted(cells))}"


def is_content_id(id: str) -> bool:
    return bool(_CONTENT_ID.match(id))


@lru_cache(2**16)
def as_value(cell: str) -> str:
    """The same for a cell before and after a spreadsheet has saved it, as for 1.50 and 1,5."""
    cell = " ".join(without_guard(cell).split())
    if _NUMBER.fullmatch(cell):
        return str(Decimal(cell.replace(",", ".")).normalize())
    return cell.lower() if cell in ("TRUE", "True", "FALSE", "False") else cell


def table_keys(
    ids: Sequence[str], titles: Sequence[str], categories: Sequence[tuple[str, ...]]
) -> list[str]:
    """Which rows of a plain table are one product: those with the same id and title.

    A table that gives each category of a product its own row never repeats a row. So where rows
    without ids do repeat, they are separate listings, and their categories keep them apart.
    """
    rows_of = defaultdict(list)
    for row, id in enumerate(ids):
        rows_of[id].append(row)
    keys = list(ids)
    for id, rows in rows_of.items():
        if len(rows) == 1:
            continue
        parts: list[tuple[str, ...]] = [(label_key(titles[row]),) for row in rows]
        if is_content_id(id) and max(Counter(categories[row] for row in rows).values()) > 1:
            parts = [categories[row] for row in rows]
        if len(set(parts)) > 1:
            for row, part in zip(rows, parts, strict=True):
                keys[row] = f"{id} #{digest(part)[:8]}"
    return keys


def fingerprint(id: str, title: str, categories: Iterable[str]) -> str:
    """A digest of the id and title, then one of the categories. No spreadsheet alters it."""
    return f"p{digest([id, label_key(title)])}-{_filing(frozenset(categories))}"


@lru_cache(2**16)
def _filing(categories: frozenset[str]) -> str:
    return digest(sorted({label_key(name) for name in categories if not is_placeholder(name)}))[:8]


def identity_in(fingerprint: str) -> str:
    """The part of a fingerprint that stays the same when the product is filed elsewhere."""
    return fingerprint.partition("-")[0]


def digest(parts: Iterable[str]) -> str:
    return xxh3_64_hexdigest("\x1f".join(parts).encode(errors="replace"))
