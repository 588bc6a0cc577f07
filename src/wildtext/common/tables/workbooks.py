"""Rows from a spreadsheet: xlsx, and also xls and ods."""

import re
import zipfile
import zlib
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from wildtext.common.tables import limits
from wildtext.common.tables.columns import fold
from wildtext.common.tables.grid import Grid, NumberedRows, Unreadable, typed


def sheet_grids(stream: IO[bytes], asked: str | None) -> dict[str, Grid]:
    """The named sheet, or else each visible one that holds anything."""
    try:
        if stream.read(2) == b"PK":
            _check_size(stream)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if asked and not (names := [n for n in book.sheet_names if fold(n) == fold(asked)][:1]):
            listed = ", ".join(map(repr, book.sheet_names))
            raise Unreadable(f"there is no sheet {asked!r}; the sheets are {listed}")
        sheets = [sheet for sheet in map(book.get_sheet_by_name, names) if sheet.start is not None]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise Unreadable("the workbook is damaged or locked with a password") from error
    return {sheet.name: Grid("workbook", _rows(sheet), height=sheet.height) for sheet in sheets}


def _rows(sheet: CalamineSheet) -> NumberedRows:
    for number, row in islice(enumerate(sheet.iter_rows(), 1), (sheet.start or [0])[0], None):
        yield number, [cell if type(cell) is str else typed(_whole(cell)) for cell in row]


def _whole(value: Any) -> Any:
    """A spreadsheet holds every number as a float."""
    return int(value) if type(value) is float and abs(value) < 1e15 and not value % 1 else value


def _check_size(stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream) as archive:
        parts = archive.namelist()
        if not any(name.startswith("xl/") or name == "content.xml" for name in parts):
            raise Unreadable("this is a zip archive, not a workbook; unpack it first")
        if sum(part.file_size for part in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            limit = f"{limits.MAX_WORKBOOK_BYTES:,} bytes"
            raise Unreadable(f"the workbook unpacks to more than {limit}; save the sheet as CSV")
        sheets = [name for name in parts if re.fullmatch(r"xl/worksheets/[^/]*\.xml", name)]
        if sum(_span(archive.open(name)) for name in sheets) > limits.MAX_SHEET_CELLS:
            limit = f"{limits.MAX_SHEET_CELLS:,} cells"
            raise Unreadable(f"its sheets span over {limit}; delete stray cells far from the table")


def _span(xml: IO[bytes]) -> int:
    """Rows times columns: calamine allocates the whole rectangle, however few cells are used."""
    letters, last_row, block = set(), 0, b""
    while more := xml.read(1 << 20):
        block = block[-32:] + more
        letters.update(re.findall(rb' r="([A-Z]{1,3})\d', block))
        last_row = max([last_row, *map(int, re.findall(rb'row r="(\d{1,9})"', block))])
    columns = (sum((c - 64) * 26**i for i, c in enumerate(reversed(name))) for name in letters)
    return last_row * max(columns, default=0)
