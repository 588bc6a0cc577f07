"""Each output format, as a context that takes batches of rows."""

import csv
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from types import SimpleNamespace
from typing import Any, BinaryIO

from wildtext.common.errors import WildtextError

logger = logging.getLogger(__name__)

Rows = Iterable[Sequence[Any]]
Write = Callable[[Rows], None]

_MAY_START_FORMULA = frozenset("=+-@\t\r\n ")
_FORMULA = re.compile(r"\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"\s*[-+]\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")
_EXCEL_ROWS = 1_048_576
_EXCEL_COLUMNS = 16_384
_EXCEL_CELL_CHARACTERS = 32_767
_PARQUET_GROUP_ROWS = 65_536


def defuse(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run. A signed number is harmless."""
    risky = isinstance(cell, str) and cell[:1] in _MAY_START_FORMULA and _FORMULA.match(cell)
    return f"'{cell}" if risky and not _SIGNED_NUMBER.fullmatch(cell) else cell


@contextmanager
def delimited_sink(stream: BinaryIO, columns: Sequence[str], separator: str) -> Iterator[Write]:
    def write(rows: Rows) -> None:
        # Lines end in a bare newline, but only with CRLF does csv quote a cell that holds a CR.
        lines: list[str] = []
        writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=separator)
        writer.writerows(map(defuse, row) for row in rows)
        stream.write("".join([f"{line[:-2]}\n" for line in lines]).encode())

    write([columns])
    yield write


@contextmanager
def json_lines_sink(stream: BinaryIO, columns: Sequence[str]) -> Iterator[Write]:
    def write(rows: Rows) -> None:
        stream.write("".join(f"{record}\n" for record in _records(columns, rows)).encode())

    yield write


@contextmanager
def json_sink(stream: BinaryIO, columns: Sequence[str]) -> Iterator[Write]:
    before = "\n"

    def write(rows: Rows) -> None:
        nonlocal before
        for record in _records(columns, rows):
            stream.write(f"{before}{record}".encode())
            before = ",\n"

    stream.write(b"[")
    yield write
    stream.write(b"\n]\n")


def _records(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for row in rows:
        # Some readers of JSON Lines also break lines at these three characters.
        record = encode(dict(zip(columns, row, strict=True)))
        for character in "" if record.isascii() else "\x85\u2028\u2029":
            record = record.replace(character, f"\\u{ord(character):04x}")
        yield record


@contextmanager
def xlsx_sink(stream: BinaryIO, columns: Sequence[str]) -> Iterator[Write]:
    from xlsxwriter import Workbook

    rows_written = cells_cut = 0

    def write(rows: Rows) -> None:
        nonlocal rows_written, cells_cut
        for row in rows:
            if rows_written == _EXCEL_ROWS or len(row) > _EXCEL_COLUMNS:
                raise WildtextError("the table is larger than a sheet; write .csv or .parquet")
            for index, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write(rows_written, index, cell)
                elif cell:
                    cells_cut += len(cell) > _EXCEL_CELL_CHARACTERS
                    _write_text(sheet, rows_written, index, cell[:_EXCEL_CELL_CHARACTERS])
            rows_written += 1

    options = {"constant_memory": True, "nan_inf_to_errors": True, "use_zip64": True}
    with Workbook(stream, options) as workbook:
        # A fixed date gives the same bytes for the same table.
        workbook.set_properties({"created": datetime(2000, 1, 1)})
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(columns) - 1, 24)
        write([columns])
        yield write
    if cells_cut:
        logger.warning(
            "%d cell(s) were cut to Excel's limit of %d characters; other formats keep them whole",
            *(cells_cut, _EXCEL_CELL_CHARACTERS),
        )


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    # XlsxWriter copies a string of the form <r>...</r> into the file as markup, unescaped.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text)


@contextmanager
def parquet_sink(stream: BinaryIO, columns: Sequence[str]) -> Iterator[Write]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    waiting: list[Sequence[Any]] = []
    file = None

    def write_group() -> None:
        nonlocal file
        arrays = [pa.array([row[index] for row in waiting]) for index in range(len(columns))]
        if file is None:
            types = [pa.string() if pa.types.is_null(a.type) else a.type for a in arrays]
            file = pq.ParquetWriter(stream, pa.schema(zip(columns, types, strict=True)))
        file.write_table(pa.table(arrays, names=columns).cast(file.schema))
        waiting.clear()

    def write(rows: Rows) -> None:
        waiting.extend(rows)
        if len(waiting) >= _PARQUET_GROUP_ROWS:
            write_group()

    try:
        yield write
        if waiting or file is None:
            write_group()
    finally:
        if file is not None:
            file.close()


SINKS: dict[str, Callable[..., Any]] = {
    "csv": partial(delimited_sink, separator=","),
    "tsv": partial(delimited_sink, separator="\t"),
    "xlsx": xlsx_sink,
    "json": json_sink,
    "jsonl": json_lines_sink,
    "parquet": parquet_sink,
}
