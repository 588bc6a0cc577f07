"""Products to classify, from any file that an audit reads. They need no column of categories."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from wildtext.common.tables import Table
from wildtext.common.tables.columns import locate
from wildtext.products.catalogue.columns import EvidenceColumns
from wildtext.products.catalogue.reading import Choices, layout_of, settled_column, titles_of
from wildtext.products.shops.files import ShopFile, open_shop_file
from wildtext.products.shops.sheet import Sheet

_BATCH = 8192


@dataclass(frozen=True)
class Batch:
    """Rows of the file, and for each what is known of its product."""

    rows: list[list[str]]
    titles: list[str]
    brands: list[str]
    # Columns of further evidence.
    details: list[list[str]]


@contextmanager
def open_unlabelled(
    source: Path | str, choices: Choices, evidence: EvidenceColumns, **layout: Any
) -> Iterator[tuple[list[str], Iterator[Batch]]]:
    """The columns, and the rows. A plain table streams. A shop's variants need the whole file."""
    title, *others = choices.columns()
    named = [column for column in others if column.name]
    # Asking for several columns would make the reader split a plain list of titles.
    any_header = replace(title, usual=[name for one in (title, *others) for name in one.usual])
    wanted = [any_header, *(others if title.name else named)]
    with open_shop_file(source, wanted, first_rows=_BATCH, **layout) as file:
        sheet, shop = file.sheet, layout_of(file.sheet)
        position = {role: at for role, at in file.position.items() if role != "title" or title.name}
        position = locate([replace(title, guess=True)], sheet.columns, sheet.rows[:200]) | position
        position["title"] = settled_column(replace(file, position=position), title, shop.title)
        brand, details = evidence.find(sheet.columns, position)
        read = _shop_batches if shop.shop else _table_batches
        yield sheet.columns, read(file, position["title"], brand, details)


def _table_batches(
    file: ShopFile, title: int, brand: int | None, details: list[int]
) -> Iterator[Batch]:
    rest = file.origin.batches(_BATCH) if isinstance(file.origin, Table) else ()
    for rows in filter(None, chain([file.sheet.rows], rest)):
        cells = Sheet(file.sheet.columns, rows).cells
        yield Batch(rows, cells(title), cells(brand), list(map(cells, details)))


def _shop_batches(
    file: ShopFile, title: int, brand: int | None, details: list[int]
) -> Iterator[Batch]:
    file.read_on()
    sheet, layout = file.sheet, layout_of(file.sheet)
    titles = titles_of(sheet, layout, title)
    brands = layout.brands if brand is None else sheet.cells(brand)
    evidence = [sheet.cells(at) for at in dict.fromkeys([*details, *layout.details])]
    # The row that describes each product: its first with a title, a variant's only if need be.
    described: dict[str, int] = {}
    for _, _, row in sorted((not t, r in layout.variants, r) for r, t in enumerate(titles)):
        described.setdefault(layout.keys[row], row)
    for start in range(0, len(titles), _BATCH):
        own = [described[key] for key in layout.keys[start : start + _BATCH]]
        columns = [[cells[row] for row in own] for cells in (titles, brands, *evidence)]
        yield Batch(sheet.rows[start : start + _BATCH], columns[0], columns[1], columns[2:])
