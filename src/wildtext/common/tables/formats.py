"""Telling a file's format by its content, since a pipe has no extension and names can lie."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from wildtext.common.tables.columns import Column, count_named
from wildtext.common.tables.decoding import choose_encoding, decoded
from wildtext.common.tables.delimited import NO_SEPARATOR, DelimitedRows
from wildtext.common.tables.grid import Grid, Row, Unreadable
from wildtext.common.tables.records import json_grid, looks_like_json
from wildtext.common.tables.separators import (
    SEPARATOR_LINE,
    find_separator,
    is_padded,
    named_separator,
)
from wildtext.common.tables.streams import Content

logger = logging.getLogger(__name__)

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_PACKING = re.compile(rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|\x1f\x8b")
_DOCUMENT = re.compile(r"\s*(?:%PDF-|\{\\rtf|<\?xml|<!doctype|<html)", re.IGNORECASE)


def extension(name: str) -> str:
    """The format that a file's name claims: "csv" for both a.csv and a.CSV.gz."""
    return PurePath(name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def read_grid(
    content: Content,
    name: str,
    wanted: Sequence[Column],
    sheet: str | None,
    encoding: str | None,
    delimiter: str | None,
) -> Grid:
    # The two binary formats are imported on demand, to keep a CSV's start-up short.
    if content.start.startswith(_WORKBOOK_MARKS):
        from wildtext.common.tables.workbooks import workbook_grid

        return workbook_grid(content.seekable(), wanted, sheet)
    if content.start.startswith(b"PAR1\x15"):
        from wildtext.common.tables.parquet import parquet_grid

        return parquet_grid(content.seekable())
    if _OTHER_PACKING.match(content.start):
        raise Unreadable("of packed files only plain gzip is read; unpack it first")
    encoding = choose_encoding(content.start, encoding)
    start = content.start.decode(encoding, "replace")
    claimed = extension(name)
    if _DOCUMENT.match(start):
        raise Unreadable("this is a document or web page, not a table; save it as CSV or xlsx")
    if delimiter is None and (claimed in ("json", "jsonl", "ndjson") or looks_like_json(start)):
        return json_grid(content, encoding, start)
    return _delimited_grid(content, name, wanted, encoding, delimiter)


def _delimited_grid(
    content: Content, name: str, wanted: Sequence[Column], encoding: str, delimiter: str | None
) -> Grid:
    start = content.start.decode(encoding, "replace")
    called_table = extension(name) in ("csv", "tsv", "tab")
    declared = SEPARATOR_LINE.match(start)
    if delimiter is not None or declared:
        separator = named_separator(delimiter or (declared[1] if declared else ""))
    else:
        separator = find_separator(start, wanted, called_table)
    headed = count_named([line.strip('"') for line in start.splitlines()[:1]], wanted)
    plain_list = separator == NO_SEPARATOR and not (called_table or headed or declared)
    padded = is_padded(start, separator)

    def rows() -> Iterator[Row]:
        with decoded(content.stream, encoding) as text:
            if declared:
                text.readline()
            parser = DelimitedRows(text, separator, multiline=not plain_list)
            yield from ([c.removeprefix(" ") for c in row] for row in parser) if padded else parser
        if line := parser.unclosed_quote_line:
            logger.warning(
                "%s: a quote on line %d is never closed; it was kept as text", name, line
            )

    return Grid(rows(), separator=separator + " " * padded, plain_list=plain_list)
