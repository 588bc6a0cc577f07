"""A user's table as a stream of rows of text."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from wildtext.common.errors import WildtextError
from wildtext.common.tables import limits
from wildtext.common.tables.columns import Column, locate, unique_names
from wildtext.common.tables.formats import read_grid
from wildtext.common.tables.grid import Grid, Row, Unreadable, is_blank
from wildtext.common.tables.header import find_header
from wildtext.common.tables.streams import Source, open_content, source_name

if TYPE_CHECKING:
    import pyarrow as pa

logger = logging.getLogger(__name__)

_HEAD_ROWS = 1000
_SAMPLE_ROWS = 200
_BATCH_CHARACTERS = 32_000_000


class Table:
    """Rows that can be read once, each as wide as `columns`.

    `position` gives the index in a row of each wanted column, by its role.
    """

    def __init__(
        self, name: str, grid: Grid, wanted: Sequence[Column], header: bool | None
    ) -> None:
        self.name = name
        self._separator = grid.separator
        self._blank_rows = self._wide_rows = self._first_wide_row = 0
        head = _take(grid.rows, _HEAD_ROWS)
        following = _take(grid.rows, 1)
        names = grid.names
        if names is None and header is not False:
            names, head = self._split_header(head, wanted, grid.plain_list, certain=bool(header))
        self.has_header = names is not None
        if self.has_header or following or not all(map(is_blank, head)):
            self.columns = _column_names(names, head, wanted, whole_table=not following)
            filled = [row for row in head[:_SAMPLE_ROWS] if not is_blank(row)]
            sample = [row + [""] * (len(self.columns) - len(row)) for row in filled]
            self.position = locate(wanted, self.columns, sample, self.has_header)
        else:
            logger.warning("%s is empty", name)
            self.columns = unique_names(column.name or column.role for column in wanted)
            self.position = {column.role: index for index, column in enumerate(wanted)}
            head = []
        rows = chain(head, following, grid.rows)
        self._rows = self._reported(rows if grid.names is not None else self._squared(rows))

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def batches(self, size: int) -> Iterator[list[Row]]:
        """Lists of `size` rows, or fewer where the rows are huge."""
        while batch := _take(self._rows, size):
            yield batch

    def arrow_batches(self, size: int = 65_536) -> Iterator["pa.RecordBatch"]:
        """The wanted columns alone, named by their roles."""
        import pyarrow as pa

        for batch in self.batches(size):
            columns = [_arrow_strings([row[i] for row in batch]) for i in self.position.values()]
            yield pa.record_batch(columns, names=list(self.position))

    def _split_header(
        self, head: list[Row], wanted: Sequence[Column], plain_list: bool, certain: bool
    ) -> tuple[Row | None, list[Row]]:
        index = find_header(head, wanted, plain_list, certain)
        if index is None:
            return None, head
        if titles := sum(not is_blank(row) for row in head[:index]):
            logger.warning("%s: skipped %d title row(s) above the header", self.name, titles)
        return head[index], head[index + 1 :]

    def _squared(self, rows: Iterator[Row]) -> Iterator[Row]:
        width = len(self.columns)
        rows = _without_closing_blank_lines(rows) if width == 1 else self._without_blanks(rows)
        for number, row in enumerate(rows, 1):
            yield row if len(row) == width else self._fitted(row, number)

    def _without_blanks(self, rows: Iterator[Row]) -> Iterator[Row]:
        for row in rows:
            if (row and row[0].strip()) or not is_blank(row):
                yield row
            else:
                self._blank_rows += 1

    def _fitted(self, row: Row, number: int) -> Row:
        width = len(self.columns)
        while len(row) > width and not row[-1].strip():
            row.pop()
        if len(row) <= width:
            return row + [""] * (width - len(row))
        self._wide_rows += 1
        self._first_wide_row = self._first_wide_row or number
        return [*row[: width - 1], self._separator.join(row[width - 1 :])]

    def _reported(self, rows: Iterator[Row]) -> Iterator[Row]:
        with _naming(self.name):
            yield from rows
        if self._blank_rows:
            logger.warning("%s: skipped %d blank row(s)", self.name, self._blank_rows)
        if self._wide_rows:
            logger.warning(
                "%s: %d row(s) have more cells than the header, first data row %d; the extra "
                "cells were kept in the last column (is a cell with %r missing its quotes?)",
                *(self.name, self._wide_rows, self._first_wide_row, self._separator),
            )


@contextmanager
def open_table(
    source: Source,
    *wanted: Column,
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
) -> Iterator[Table]:
    """Open a path, a binary file or "-" for standard input. Options left out are detected."""
    name = source_name(source)
    with ExitStack() as cleanup:
        with _naming(name):
            content = open_content(source, cleanup)
            grid = read_grid(content, name, wanted, sheet, encoding, delimiter)
            table = Table(name, grid, wanted, header)
        yield table


def read_columns(source: Source, *wanted: Column, **options: Any) -> "pa.Table":
    """The wanted columns of a whole table, named by their roles. `options` are `open_table`'s."""
    import pyarrow as pa

    with open_table(source, *wanted, **options) as table:
        schema = pa.schema([(role, pa.string()) for role in table.position])
        return pa.Table.from_batches(table.arrow_batches(), schema)


def _arrow_strings(cells: list[str]) -> "pa.Array":
    # pa.array() imports pandas to check its argument, which costs more than reading most files.
    import numpy as np
    import pyarrow as pa

    encoded = [cell.encode() for cell in cells]
    offsets = np.zeros(len(cells) + 1, np.int32)
    np.cumsum(list(map(len, encoded)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(cells), buffers)


def _take(rows: Iterator[Row], count: int) -> list[Row]:
    taken, size = [], 0
    for row in islice(rows, count):
        taken.append(row)
        size += len("".join(row)) + 8 * len(row)
        if size > _BATCH_CHARACTERS:
            break
    return taken


def _without_closing_blank_lines(rows: Iterator[Row]) -> Iterator[Row]:
    """In one column, a blank line between strings is an empty cell; at the end it is nothing."""
    blank_lines: list[Row] = []
    for row in rows:
        if row != [""] and is_blank(row) and len(blank_lines) < _HEAD_ROWS:
            blank_lines.append(row)
        else:
            yield from blank_lines
            blank_lines.clear()
            yield row


def _column_names(
    header: Row | None, head: list[Row], wanted: Sequence[Column], whole_table: bool
) -> list[str]:
    names = [""] * max(map(len, head)) if header is None else header
    if len(names) > limits.MAX_COLUMNS:
        raise Unreadable(f"it has more than {limits.MAX_COLUMNS:,} columns")
    if whole_table:
        # Spreadsheets leave nameless, empty columns on the right.
        names = names[: max(map(_used_width, [names, *head]))]
    if header is None and len(names) == 1 and wanted:
        return [wanted[0].role]
    return unique_names(names or [""])


def _used_width(row: Row) -> int:
    return next((len(row) - i for i, cell in enumerate(reversed(row)) if cell.strip()), 0)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise WildtextError(f"{name}: {error}") from error
