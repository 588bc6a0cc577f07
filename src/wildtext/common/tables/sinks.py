"""Each output format, as a context that takes batches of rows."""

import csv
import datetime
import io
import json
import math
import pickle
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from decimal import Decimal
from functools import partial
from itertools import islice
from types import SimpleNamespace
from typing import IO, Any

from wildtext.common.errors import WildtextError
from wildtext.common.tables.grid import TypedCell, as_text, json_value

Rows = Iterable[Sequence[Any]]
Write = Callable[[Rows], None]

_MAY_START_FORMULA = frozenset("=+-@\t\r\n ")
# A signed number is harmless.
_FORMULA = re.compile(r"\s*+(?![-+](?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?%?\s*\Z)[=+\-@]")
_EXCEL_LIMITS = ((1_048_576, "rows"), (16_384, "columns"), (32_767, "characters in a cell"))
_EXCEL_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_PARQUET_GROUP_ROWS = 65_536


class Json(str):
    """A whole row that is already a JSON object, for the JSON formats alone."""


def defuse(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run."""
    risky = isinstance(cell, str) and cell[:1] in _MAY_START_FORMULA and _FORMULA.match(cell)
    return f"'{cell}" if risky else cell


@contextmanager
def delimited_sink(stream: IO[bytes], columns: Sequence[str], separator: str) -> Iterator[Write]:
    def write(rows: Rows) -> None:
        # Lines end in a bare newline, but only with CRLF does csv quote a cell that holds a CR.
        lines: list[str] = []
        writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=separator)
        writer.writerows(map(defuse, row) for row in rows)
        stream.write("".join([f"{line[:-2]}\n" for line in lines]).encode())

    write([columns])
    yield write


@contextmanager
def json_sink(stream: IO[bytes], columns: Sequence[str], as_list: bool) -> Iterator[Write]:
    encode, before = json.JSONEncoder(ensure_ascii=False, default=json_value).encode, "\n"

    def as_json(row: Sequence[Any]) -> str:
        if isinstance(row, Json):
            return row
        cells = [_json_cell(cell) if type(cell) is TypedCell else cell for cell in row]
        return encode(dict(zip(columns, cells, strict=True)))

    def write(rows: Rows) -> None:
        nonlocal before
        records = map(as_json, rows)
        while batch := list(islice(records, 4096)):
            text = before + ",\n".join(batch) if as_list else "\n".join(batch) + "\n"
            # Some readers of JSON Lines also break lines at these three characters.
            for character in "\x85\u2028\u2029":
                text = text.replace(character, f"\\u{ord(character):04x}")
            stream.write(text.encode())
            before = ",\n"

    stream.write(b"[" * as_list)
    yield write
    stream.write(b"\n]\n" * as_list)


def _json_cell(cell: TypedCell) -> Any:
    is_plain = isinstance(cell.value, int | float | list | dict) and not cell.endswith("inf")
    return None if not cell and cell.value != [] else cell.value if is_plain else cell


@contextmanager
def xlsx_sink(stream: IO[bytes], columns: Sequence[str]) -> Iterator[Write]:
    """XlsxWriter is slow, so rows are checked as they come and written once all have passed."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    count = batches = 0

    def write(rows: Rows) -> None:
        nonlocal count, batches
        batch = list(rows)
        count += len(batch)
        longest = max((len(c) for row in batch for c in row if isinstance(c, str)), default=0)
        for size, (limit, unit) in zip((count, len(columns), longest), _EXCEL_LIMITS, strict=True):
            if size > limit:
                raise WildtextError(f"Excel holds only {limit:,} {unit}; write .csv or .parquet")
        pickle.dump([list(map(_excel_value, row)) for row in batch], waiting)
        batches += 1

    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as waiting:
        write([columns])
        yield write
        waiting.seek(0)
        options = {"constant_memory": True, "nan_inf_to_errors": True, "use_zip64": True}
        book = Workbook(packed := io.BytesIO(), options | {"tmpdir": scratch})
        # A fixed date gives the same bytes for the same table.
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        formats = {kind: book.add_format({"num_format": f}) for kind, f in _EXCEL_FORMATS.items()}
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(columns) - 1, 24)
        for number, row in enumerate(row for _ in range(batches) for row in pickle.load(waiting)):
            for index, cell in enumerate(row):
                if type(cell) is not str:
                    sheet.write(number, index, cell, formats.get(type(cell)))
                elif cell.startswith("<r>") and cell.endswith("</r>"):  # else copied in as markup
                    sheet.write_rich_string(number, index, cell[:1], cell[1:2], cell[2:])
                elif cell:
                    sheet.write_string(number, index, cell)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        stream.write(packed.getbuffer())


def _excel_value(cell: Any) -> Any:
    """A cell's value if Excel can hold it exactly, and otherwise its text."""
    if type(cell) is not TypedCell:
        return str(cell) if isinstance(cell, str) else cell
    value = cell.value
    if isinstance(value, int | Decimal):
        fits = len(cell.strip("-").replace(".", "")) <= 15
    elif isinstance(value, tuple(_EXCEL_FORMATS)):
        fits = getattr(value, "year", 1900) >= 1900 and not getattr(value, "tzinfo", None)
        value = value.to_pydatetime(warn=False) if hasattr(value, "to_pydatetime") else value
    else:
        fits = isinstance(value, float) and math.isfinite(value)
    return value if fits else str(cell)


@contextmanager
def parquet_sink(stream: IO[bytes], columns: Sequence[str]) -> Iterator[Write]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = [getattr(name, "arrow_type", None) for name in columns]
    # A sheet's column can change its type in its last row, and the sheet is in memory anyway.
    in_one_group = any(getattr(name, "is_from_workbook", False) for name in columns)
    waiting: list[Sequence[Any]] = []
    file = None

    def write_group() -> None:
        nonlocal file, types
        arrays = [_arrow_array([row[i] for row in waiting], type) for i, type in enumerate(types)]
        table, types = pa.table(arrays, names=columns), [array.type for array in arrays]
        file = file or closing.enter_context(pq.ParquetWriter(stream, table.schema))
        if table.schema != file.schema:
            raise WildtextError("a column changes its type part of the way down; write .csv")
        file.write_table(table)
        waiting.clear()

    def write(rows: Rows) -> None:
        waiting.extend(rows)
        if len(waiting) >= _PARQUET_GROUP_ROWS and not in_one_group:
            write_group()

    with ExitStack() as closing:
        yield write
        if waiting or file is None:
            write_group()


def _arrow_array(cells: list[Any], arrow_type: Any) -> Any:
    """A column in the type that it had, or that all its values share, or else as text."""
    import pyarrow as pa

    values = [cell.value if type(cell) is TypedCell else cell for cell in cells]
    kinds = {type(value) for value in values if value not in ("", None)}
    if kinds == {datetime.date, datetime.datetime}:  # a sheet gives midnight as a date
        values = [value and datetime.datetime.fromisoformat(str(value)) for value in values]
    if len(kinds) == 1 or kinds in ({int, float}, {datetime.date, datetime.datetime}) or arrow_type:
        with suppress(pa.ArrowException, OverflowError):
            is_text = str in kinds or "string" in str(arrow_type)
            return pa.array([None if v == "" and not is_text else v for v in values], arrow_type)
    texts = (None if v is None else as_text(c) for c, v in zip(cells, values, strict=True))
    return pa.array(texts, pa.string())


SINKS: dict[str, Callable[..., Any]] = {
    "csv": partial(delimited_sink, separator=","),
    "tsv": partial(delimited_sink, separator="\t"),
    "xlsx": xlsx_sink,
    "json": partial(json_sink, as_list=True),
    "jsonl": partial(json_sink, as_list=False),
    "parquet": parquet_sink,
}
