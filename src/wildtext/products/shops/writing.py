"""Files for a shop to read. Cells are written as they are, since a shop keeps any apostrophe."""

import csv
import gzip
import io
from itertools import accumulate
from pathlib import Path

from wildtext.common.errors import WildtextError
from wildtext.common.storage import replacing_file
from wildtext.common.tables import Table, cell_spans, table_writer
from wildtext.common.tables.reader import extension
from wildtext.products.shops.feeds import Feed
from wildtext.products.shops.files import ShopFile
from wildtext.products.shops.importer import Paths
from wildtext.products.shops.notation import Notation
from wildtext.products.shops.sheet import Sheet

_OTHER_TABLES = ("xlsx", "json", "jsonl", "ndjson", "parquet")


def write_whole(file: ShopFile, column: int, moved: Paths, notation: Notation, out: Path) -> None:
    """A copy with new categories on some rows. In the same text format, no other byte differs."""
    origin, cells = file.origin, {row: notation.join(paths) for row, paths in moved.items()}
    as_exported = _keeps_format(file, extension(out.name))
    if as_exported and isinstance(origin, Feed):
        _write_bytes(origin.rewritten(file.sheet.columns[column], moved), out)
    elif as_exported and isinstance(origin, Table):
        _write_bytes(_spliced(file, origin, column, cells), out)
    else:
        rows = list(file.sheet.rows)
        for row, cell in cells.items():
            rows[row] = [*rows[row][:column], cell, *rows[row][column + 1 :]]
        write_sheet(Sheet(file.sheet.columns, rows), out)


def write_sheet(sheet: Sheet, out: Path, separator: str = ",") -> None:
    format = extension(out.name)
    if format in _OTHER_TABLES:
        with table_writer(out, sheet.columns) as write:
            write(sheet.rows)
        return
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if format == "tsv" else separator, lineterminator="\n")
    writer.writerows([sheet.columns, *sheet.rows])
    _write_bytes(text.getvalue().encode(), out)


def _keeps_format(file: ShopFile, format: str) -> bool:
    """Whether the file is text, and an output with this extension would be of the same kind."""
    origin = file.origin
    if format in _OTHER_TABLES or (isinstance(origin, Table) and origin.format != "delimited"):
        return False
    if format not in ("csv", "tsv") or format == extension(file.name):
        return True
    return isinstance(origin, Table) and (format == "tsv") == (origin.separator == "\t")


def _write_bytes(content: bytes, out: Path) -> None:
    if out.is_char_device() or out.is_fifo():
        out.write_bytes(content)
        return
    with replacing_file(out) as draft:
        draft.write_bytes(gzip.compress(content, mtime=0) if out.suffix == ".gz" else content)


def _spliced(file: ShopFile, table: Table, column: int, cells: dict[int, str]) -> bytes:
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
