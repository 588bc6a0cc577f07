"""Rows from a spreadsheet: xlsx, and also xls and ods."""

import logging
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO, BinaryIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from wildtext.common.tables import limits
from wildtext.common.tables.columns import Column, count_named, fold
from wildtext.common.tables.grid import Grid, Row, Unreadable, as_text
from wildtext.common.tables.header import MAX_TITLE_ROWS

logger = logging.getLogger(__name__)

_CELL_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d')
_ROW_NUMBER = re.compile(rb'row r="(\d{1,9})"')


def workbook_grid(stream: BinaryIO, wanted: Sequence[Column], sheet: str | None) -> Grid:
    """Read the named sheet, else the first with the wanted columns, else the fullest."""
    try:
        if stream.read(2) == b"PK":
            _check_size(stream)
        stream.seek(0)
        workbook = CalamineWorkbook.from_filelike(stream)
        if sheet is not None:
            return Grid(_rows(workbook.get_sheet_by_name(_sheet_named(workbook, sheet))))
        visible = [
            s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible
        ]
        sheets = [s for s in map(workbook.get_sheet_by_name, visible) if s.start is not None]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise Unreadable("the workbook is damaged or locked with a password") from error
    if not sheets:
        return Grid(iter([]))
    named = [_named_columns(s, wanted) for s in sheets]
    chosen = sheets[named.index(max(named))] if any(named) else max(sheets, key=lambda s: s.height)
    if len(sheets) > 1:
        others = ", ".join(repr(s.name) for s in sheets if s is not chosen)
        logger.warning("reading the sheet %r, not %s; --sheet chooses", chosen.name, others)
    return Grid(_rows(chosen))


def _sheet_named(workbook: CalamineWorkbook, sheet: str) -> str:
    for name in workbook.sheet_names:
        if fold(name) == fold(sheet):
            return name
    listed = ", ".join(map(repr, workbook.sheet_names))
    raise Unreadable(f"there is no sheet {sheet!r}; the sheets are {listed}")


def _named_columns(sheet: CalamineSheet, wanted: Sequence[Column]) -> int:
    return max(count_named(row, wanted) for row in islice(_rows(sheet), MAX_TITLE_ROWS))


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is not None:
        for row in islice(sheet.iter_rows(), sheet.start[0], None):
            yield [as_text(cell) for cell in row]


def _check_size(stream: BinaryIO) -> None:
    with zipfile.ZipFile(stream) as archive:
        parts = archive.infolist()
        if not any(p.filename.startswith("xl/") or p.filename == "content.xml" for p in parts):
            raise Unreadable("this is a zip archive, not a workbook; unpack it first")
        if sum(part.file_size for part in parts) > limits.MAX_WORKBOOK_BYTES:
            raise Unreadable(
                f"the workbook unpacks to more than {limits.MAX_WORKBOOK_BYTES:,} bytes; "
                "save the sheet as CSV"
            )
        cells = 0
        for part in parts:
            if part.filename.startswith("xl/worksheets/") and part.filename.endswith(".xml"):
                with archive.open(part) as xml:
                    cells += _span(xml)
    if cells > limits.MAX_SHEET_CELLS:
        raise Unreadable(
            f"its sheets span more than {limits.MAX_SHEET_CELLS:,} cells; "
            "delete stray cells far from the table, or save the sheet as CSV"
        )


def _span(xml: IO[bytes]) -> int:
    """Rows times columns: calamine allocates the whole rectangle, however few cells are used."""
    letters: set[bytes] = set()
    last_row, block = 0, b""
    while more := xml.read(1 << 20):
        block = block[-32:] + more
        letters.update(_CELL_COLUMN.findall(block))
        last_row = max([last_row, *map(int, _ROW_NUMBER.findall(block))])
    columns = (sum((c - 64) * 26**i for i, c in enumerate(reversed(name))) for name in letters)
    return last_row * max(columns, default=0)
