"""A table as callers see it: named columns, and rows of text that are all as wide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from operator import itemgetter
from statistics import multimode
from typing import TYPE_CHECKING, Any

from wildtext.common.errors import WildtextError
from wildtext.common.tables import limits
from wildtext.common.tables.columns import (
    Column,
    find_header,
    fold,
    holds_codes,
    locate,
    not_found,
    unique_names,
)
from wildtext.common.tables.grid import (
    ColumnName,
    Grid,
    NumberedRows,
    Row,
    Unreadable,
    is_blank,
    is_code,
)
from wildtext.common.tables.inputs import InputFile

if TYPE_CHECKING:
    import pyarrow as pa

_HEAD_ROWS = 1000
_BATCH_CHARACTERS = 32_000_000


@dataclass
class Table:
    """Rows that can be read once. `position` is each wanted column's index, by its role.

    `notes` says what was skipped or mended, and is complete once the rows have been read.
    """

    name: str
    file: InputFile
    format: str
    separator: str
    columns: list[str]
    position: dict[str, int]
    has_header: bool
    notes: list[str]
    _rows: NumberedRows

    def __iter__(self) -> Iterator[Row]:
        return map(itemgetter(1), self._rows)

    def numbered(self) -> NumberedRows:
        """Each row after its number: its first line, its row in the sheet, or its record's."""
        return self._rows

    def batches(self, size: int) -> Iterator[list[Row]]:
        """Lists of `size` rows, or fewer where the rows are huge."""
        while batch := _take(self._rows, size):
            yield [row for _, row in batch]

    def arrow_batches(self, size: int = 65_536) -> Iterator["pa.RecordBatch"]:
        """The wanted columns alone, named by their roles."""
        import pyarrow as pa

        for batch in self.batches(size):
            columns = [_arrow_strings([row[i] for row in batch]) for i in self.position.values()]
            yield pa.record_batch(columns, names=list(self.position))


def make_table(
    name: str, file: InputFile, grid: Grid, wanted: Sequence[Column], header: bool | None
) -> Table:
    head = _take(grid.rows, _HEAD_ROWS)
    following = _take(grid.rows, 1)
    rows, names, notes = [row for _, row in head], grid.names, []
    if names is None and header is not False:
        index = find_header(rows, wanted, bool(header))
        titles = sum(not is_blank(row) for row in rows[: index or 0])
        if index is not None and not (titles and grid.is_list):
            names, head, rows = rows[index], head[index + 1 :], rows[index + 1 :]
            notes += [f"{name}: skipped {titles} title row(s) above the header"] * bool(titles)
    has_header, rows = names is not None, [row for row in rows if not is_blank(row)]
    if not (has_header or rows or following):
        notes.append(f"{name} is empty")
        names, head = [column.name or column.role for column in wanted], []
    elif names is None:
        widths = [len(row) for row in rows] or [1]
        names = [""] * max(multimode(widths) if grid.separator else widths)
        if len(names) > 1 and header is None:
            notes.append(f"{name}: the first row was read as data; if it is not, give --header")
    if len(names) > limits.MAX_COLUMNS:
        raise Unreadable(f"it has more than {limits.MAX_COLUMNS:,} columns")
    if not following and grid.names is None:  # spreadsheets leave empty columns on the right
        names = names[: max(len(_trimmed(row)) for row in [names, *rows])] or [""]
    lone_role = [column.role for column in wanted[:1] if names == [""] and not has_header]
    needs_mark, is_sheet = bool(file.mark) or file.encoding != "utf-8", grid.format == "workbook"
    columns: list[str] = [
        ColumnName(text, arrow_type=type, needs_mark=needs_mark, is_from_workbook=is_sheet)
        for text, type in zip_longest(lone_role or unique_names(names), grid.arrow_types)
    ]
    sample = [row + [""] * (len(columns) - len(row)) for row in rows[:200]]
    position = locate(wanted, columns, sample)
    for column in wanted:
        if column.role not in position and (column.required or column.name is not None):
            raise Unreadable(not_found(column, columns, None if has_header else rows[0]))
    squared = _squared(chain(head, following, grid.rows), len(columns), rows[:200], grid)
    numbered = _reported(squared, name, file, grid, notes)
    return Table(
        name, file, grid.format, grid.separator, columns, position, has_header, notes, numbered
    )


def join_tables(tables: Sequence[Table], label: str, names: Sequence[str] = ()) -> Table:
    """One table below another, with all their columns and a last one that names each row's."""
    if len(tables) == 1:
        return tables[0]
    roles = [{index: role for role, index in table.position.items()} for table in tables]
    keys = [
        [
            (role[i],) if i in role else name
            for i, name in enumerate(unique_names(map(fold, t.columns)))
        ]
        for t, role in zip(tables, roles, strict=True)
    ]
    first: dict[Any, Any] = {}
    every_column: Iterator[Any] = chain(*(table.columns for table in tables))
    for key, column in zip(chain(*keys), every_column, strict=True):
        if first.setdefault(key, column).arrow_type != column.arrow_type:
            first[key].arrow_type = None
    originals = [*first.values(), label]
    columns: list[str] = list(map(ColumnName, unique_names(originals), originals))
    position = {
        role: list(first).index(keys[n][i])
        for n, t in enumerate(tables)
        for role, i in t.position.items()
    }
    notes: list[str] = []

    def rows() -> NumberedRows:
        for table, own, name in zip(tables, keys, names or [t.name for t in tables], strict=True):
            places = {key: index for index, key in enumerate(own)}
            order = [places.get(key) for key in first]
            for number, row in table.numbered():
                yield number, [*("" if i is None else row[i] for i in order), name]
            notes.extend(table.notes)

    return replace(tables[0], columns=columns, position=position, notes=notes, _rows=rows())


def _squared(rows: NumberedRows, width: int, sample: list[Row], grid: Grid) -> NumberedRows:
    whole = [row for row in sample if len(row) == width]
    codes = [holds_codes(row[index] for row in whole) for index in range(width)]
    blank_rows = mended = first_mended = 0
    for number, row in rows:
        if len(row) != width or not (row[0].strip() or grid.names):
            if is_blank(row) and (width > 1 or row != [""]):
                blank_rows += 1
                continue
            if (
                len(row) > width
                and (fitted := _rejoined(row, codes, grid.separator, number)) is not row
            ):
                mended, first_mended, row = mended + 1, first_mended or number, fitted
            row = row[:width] + [""] * (width - len(row))
        # In one column, a blank line between strings is an empty cell; at the end it is nothing.
        while blank_rows and width == 1:
            blank_rows -= 1
            yield number - blank_rows - 1, [""]
        yield number, row
    grid.notes += [f"skipped {blank_rows} blank row(s)"] * bool(blank_rows and width > 1)
    if mended:
        grid.notes.append(
            f"{mended} row(s) have more cells than the header, the first on line {first_mended}; "
            f"they were read as if a cell with {grid.separator!r} lacked its quotes"
        )


def _rejoined(row: Row, codes: list[bool], separator: str, line: int) -> Row:
    """A row with too many cells, put right if only one cell can have lost its quotes."""
    width, cells = len(codes), [row[0]]
    for cell in row[1:]:
        is_punctuation = cell[:1] == " " and cell.strip() and separator in ",;"
        cells.append(cells.pop() + separator + cell if is_punctuation else cell)
    if len(_trimmed(cells)) <= width <= len(cells) < len(row):
        return cells
    if (extra := len(_trimmed(row)) - width) <= 0:
        return row
    possible = (
        at
        for at in range(width)
        if not (codes[at] and at < width - 1)
        and not any(map(is_code, row[at + 1 : at + 1 + extra]))
        and all(is_code(row[i + extra * (i > at)]) for i in range(width) if codes[i])
    )
    if len(found := list(islice(possible, 2))) != 1 or not separator:
        raise Unreadable(
            f"line {line} has {len(row)} cells, where the table has {width} columns; "
            "put quotes around a cell that holds the separator"
        )
    start, end = found[0], found[0] + extra + 1
    return [*row[:start], separator.join(row[start:end]), *row[end:]]


def _reported(rows: NumberedRows, name: str, file: InputFile, grid: Grid, notes: Row) -> Any:
    try:
        yield from rows
    except Unreadable as error:
        raise WildtextError(f"{name}: {error}") from error
    notes += [f"{name}: {note}" for note in [*file.notes, *grid.notes]]


def _trimmed(row: Row) -> Row:
    return row[: next((i + 1 for i in reversed(range(len(row))) if row[i].strip()), 0)]


def _take(rows: NumberedRows, count: int) -> list[tuple[int, Row]]:
    taken, size = [], 0
    for numbered in islice(rows, count):
        taken.append(numbered)
        size += len("".join(numbered[1])) + 8 * len(numbered[1])
        if size > _BATCH_CHARACTERS:
            break
    return taken


def _arrow_strings(cells: list[str]) -> "pa.Array":
    # pa.array() imports pandas to check its argument, which costs more than reading most files.
    import numpy as np
    import pyarrow as pa

    encoded = [cell.encode() for cell in cells]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(cells), buffers)
