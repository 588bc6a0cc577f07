"""A table or an XML feed of products, read into memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, Table, open_input, open_table
from wildtext.products.shops.feeds import Feed, is_feed
from wildtext.products.shops.sheet import Sheet

MAX_ROWS = 3_000_000


@dataclass(frozen=True)
class ShopFile:
    name: str
    sheet: Sheet
    # Where the wanted columns are, by role.
    position: dict[str, int]
    origin: Table | Feed
    # The line on which each row of a table starts.
    lines: list[int] = field(default_factory=list)

    def read_on(self, count: int | None = None) -> None:
        """Add the table's next rows to the sheet, by default all of them."""
        if isinstance(self.origin, Feed):
            return
        for line, row in islice(self.origin.numbered(), count):
            self.lines.append(line)
            self.sheet.rows.append(row)
            if len(self.lines) > MAX_ROWS:
                limit = f"the limit is {MAX_ROWS:,} rows; split it by department"
                raise WildtextError(f"{self.name}: {limit}")


@contextmanager
def open_shop_file(
    source: Path | str,
    wanted: Sequence[Column],
    rewritable: bool = False,
    first_rows: int | None = None,
    encoding: str | None = None,
    **layout: Any,
) -> Iterator[ShopFile]:
    """`layout` is `open_table`'s. A `rewritable` file can be read again, even from a pipe.

    With `first_rows`, the rest of a table is left in `origin`, for the caller to read.
    """
    with open_input(source, encoding) as file:
        if is_feed(file.start):
            feed = Feed(file)
            sheet = feed.sheet()
            yield ShopFile(file.name, sheet, _positions(file.name, sheet, wanted), feed)
            return
        if rewritable:
            file.seekable()
        with open_table(file, *wanted, **layout) as table:
            opened = ShopFile(table.name, Sheet(table.columns, []), table.position, table)
            opened.read_on(first_rows)
            yield opened


def _positions(name: str, sheet: Sheet, wanted: Sequence[Column]) -> dict[str, int]:
    position = {}
    for column in wanted:
        names = [column.name.rpartition(":")[2]] if column.name else column.usual
        if (found := sheet.find(*names)) is not None:
            position[column.role] = found
        elif column.name:
            listed = ", ".join(sheet.columns[:30])
            raise WildtextError(f"{name}: there is no element {column.name!r}; there are {listed}")
    return position
