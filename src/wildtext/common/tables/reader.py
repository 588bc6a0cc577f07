"""Opening a table. Its content tells its format, since a pipe has no name and names can lie."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from wildtext.common.tables import limits
from wildtext.common.tables.columns import Column, count_named, fold
from wildtext.common.tables.delimited import delimited_grid
from wildtext.common.tables.grid import Grid, Row, Unreadable
from wildtext.common.tables.inputs import BLOCK_BYTES, InputFile, Source, open_input
from wildtext.common.tables.records import json_grid, looks_like_json
from wildtext.common.tables.table import Table, join_tables, make_table

if TYPE_CHECKING:
    import pyarrow as pa

logger = logging.getLogger(__name__)

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_PACKING = re.compile(rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|\x1f\x8b")
_DOCUMENT = re.compile(r"\s*(?:%PDF-|\{\\rtf|<\?xml|<!doctype|<html)", re.IGNORECASE)


@contextmanager
def open_table(
    source: Source | InputFile,
    *wanted: Column,
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
) -> Iterator[Table]:
    """Open a path, a binary file or "-" for standard input. Options left out are detected."""
    opened = nullcontext(source) if isinstance(source, InputFile) else open_input(source, encoding)
    with opened as file:
        try:
            if file.start.startswith(_WORKBOOK):
                table = _like_sheets(file, wanted, header, sheet)
            else:
                table = make_table(file.name, file, _grid(file, wanted, delimiter), wanted, header)
        except Unreadable as error:
            raise file.error(str(error)) from error
        yield table
        for note in table.notes:
            logger.warning("%s", note)


def read_columns(source: Source, *wanted: Column, **options: Any) -> "pa.Table":
    """The wanted columns of a whole table, named by their roles. `options` are `open_table`'s."""
    import pyarrow as pa

    with open_table(source, *wanted, **options) as table:
        schema = pa.schema([(role, pa.string()) for role in table.position])
        return pa.Table.from_batches(table.arrow_batches(), schema)


def unshaped_rows(file: InputFile, *expected: Column) -> Iterator[Row]:
    """Every row as it stands, headers too, for files that hold several tables in a row."""
    try:
        if file.start.startswith(_WORKBOOK):
            from wildtext.common.tables.workbooks import sheet_grids

            grids = list(sheet_grids(file.seekable(), None).values())
        else:
            grids = [_grid(file, expected, None)]
        for grid in grids:
            yield from filter(None, [grid.names])
            yield from (row for _, row in grid.rows)
    except Unreadable as error:
        raise file.error(str(error)) from error


def extension(name: str) -> str:
    """The format that a file's name claims: "csv" for both a.csv and a.CSV.gz."""
    return PurePath(name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def _grid(file: InputFile, wanted: Sequence[Column], delimiter: str | None) -> Grid:
    if file.start.startswith(b"PAR1\x15"):
        from wildtext.common.tables.parquet import parquet_grid

        return parquet_grid(file.seekable())
    if _OTHER_PACKING.match(file.start):
        raise Unreadable("of packed files only plain gzip is read; unpack it first")
    opening, claimed = file.opening, extension(file.name)
    if _DOCUMENT.match(opening):
        raise Unreadable("this is a document or web page, not a table; save it as CSV or xlsx")
    if delimiter is None and (claimed in ("json", "jsonl", "ndjson") or looks_like_json(opening)):
        return json_grid(file, wanted)
    text = file.text()
    start = text.read(BLOCK_BYTES) + text.readline(limits.MAX_ROW_CHARACTERS)
    return delimited_grid(start, text, wanted, delimiter, claimed in ("csv", "tsv", "tab"))


def _like_sheets(
    file: InputFile, wanted: Sequence[Column], header: bool | None, sheet: str | None
) -> Table:
    """Every sheet that names the needed columns; failing that, the longest and those like it."""
    from wildtext.common.tables.workbooks import sheet_grids

    grids = sheet_grids(file.seekable(), sheet) or {"": Grid("workbook", iter(()))}
    tables, errors = {}, []
    for name, grid in sorted(grids.items(), key=lambda item: -item[1].height):
        try:
            title = f"{file.name}, sheet {name!r}" if len(grids) > 1 else file.name
            tables[name] = make_table(title, file, grid, wanted, header)
        except Unreadable as error:
            errors.append(error)
    if not tables:
        raise errors[0]
    needed = [column for column in wanted if column.required]
    named = {name: t.has_header and count_named(t.columns, needed) for name, t in tables.items()}
    best = max(named, key=named.__getitem__)
    kinds = {name: named[name] or {*map(fold, t.columns)} for name, t in tables.items()}
    read = [name for name in grids if kinds.get(name) == kinds[best]]
    table = join_tables([tables[name] for name in read], "sheet", read)
    table.name = file.name
    if len(grids) > 1:
        others = ", ".join(repr(name) for name in grids if name not in read)
        listed = ", ".join(map(repr, read)) + (f", and not {others}" if others else "")
        table.notes.append(f"{file.name}: read the sheet(s) {listed}")
    return table
