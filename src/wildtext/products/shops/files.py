"""A shop's file, read whole, and written back with nothing changed but the given cells."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, Table, cell_spans, open_input, open_table
from wildtext.products.shops.feeds import Feed, is_feed
from wildtext.products.shops.layout import Sheet

MAX_ROWS = 3_000_000


@dataclass(frozen=True)
class ShopFile:
    name: str
    sheet: Sheet
    # Where the wanted columns are, by role.
    position: dict[str, int]
    origin: Table | Feed
    # The line on which each row of a table starts.
    lines: Sequence[int] = ()


@contextmanager
def open_shop_file(
    source: Path | str,
    wanted: Sequence[Column],
    rewritable: bool = False,
    encoding: str | None = None,
    **layout: Any,
) -> Iterator[ShopFile]:
    """`layout` is `open_table`'s. A `rewritable` file can be read again, even from a pipe."""
    with open_input(source, encoding) as file:
        if is_feed(file.start):
            feed = Feed(file)
            sheet = feed.sheet()
            yield ShopFile(file.name, sheet, _positions(file.name, sheet, wanted), feed)
            return
        if rewritable:
            file.seekable()
        lines, rows = [], []
        with open_table(file, *wanted, **layout) as table:
            for line, row in table.numbered():
                lines.append(line)
                rows.append(row)
                if len(rows) > MAX_ROWS:
                    raise file.error(f"the limit is {MAX_ROWS:,} rows; split it by department")
        yield ShopFile(table.name, Sheet(table.columns, rows), table.position, table, lines)


def spliced(file: ShopFile, table: Table, column: int, cells: dict[int, str]) -> bytes:
    """The bytes of a CSV or TSV file, with new text in one column of some rows."""
    text = table.file.text().read()
    starts = [0, *accumulate(map(len, io.StringIO(text, newline="")))]
    pieces, done = [], 0
    for row, cell in sorted(cells.items()):
        spans = cell_spans(text, starts[file.lines[row] - 1], table.separator)
        missing = max(column + 1 - len(spans), 0)
        start, end = (spans[-1][1],) * 2 if missing else spans[column]
        old, expected = text[start:end], file.sheet.rows[row][column].strip()
        surplus = any(start < end for start, end in spans[len(table.columns) :])
        if surplus or old.strip() not in (expected, _quoted(file.sheet.rows[row][column])):
            raise WildtextError(
                f"{file.name}: the cells of line {file.lines[row]} are in doubt; "
                "put quotes around those that hold the separator"
            )
        needs_quotes = set(cell) & {table.separator, "\r", "\n"} or cell.startswith('"')
        needs_quotes = needs_quotes or ('"' in cell and table.separator != "\t")
        new = _quoted(cell) if needs_quotes or old.lstrip().startswith('"') else cell
        pieces += [text[done:start], table.separator * missing, new]
        done = end
    try:
        return table.file.mark + "".join([*pieces, text[done:]]).encode(table.file.encoding)
    except UnicodeEncodeError as error:
        raise WildtextError(
            f"{file.name} is in {table.file.encoding}, which lacks {error.object[error.start]!r}; "
            "save it as UTF-8"
        ) from error


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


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
