"""What the page saves, written by the code that `papers` and `match` use."""

import codecs
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

from fastapi import Response

from wildtext.common.errors import WildtextError
from wildtext.common.tables import table_writer
from wildtext.matcher.matcher import Corrections, Matcher
from wildtext.matcher.tables.addresses import AddressColumns
from wildtext.matcher.tables.streaming import RowMatcher, write_matches
from wildtext.papers.edits import corrected_rows
from wildtext.papers.table import COLUMNS, PaperTable
from wildtext.server.review.decisions import NO_INSTITUTION
from wildtext.server.review.uploads import Upload


def result_file(
    upload: Upload, matcher: Matcher, corrections: Corrections, format: str
) -> Response:
    return _download(format, partial(_write_result, upload, matcher, corrections))


def corrections_file(corrections: Corrections) -> Response:
    def write_to(out: Path) -> None:
        with table_writer(out, ["text", "ids"]) as write:
            write([text, "|".join(ids or [NO_INSTITUTION])] for text, ids in corrections.items())

    return _download("csv", write_to)


def _write_result(upload: Upload, matcher: Matcher, corrections: Corrections, out: Path) -> None:
    if (table := upload.table) is None:
        with table_writer(out, COLUMNS) as write:
            write(chain.from_iterable(PaperTable(upload.papers, matcher, corrections=corrections)))
    elif upload.is_papers_table:
        columns, rows = corrected_rows(table, matcher, corrections)
        with table_writer(out, columns) as write:
            write(rows)
    elif "text" not in table.position:
        raise WildtextError("choose the column that holds the affiliations")
    else:
        write_matches(table, RowMatcher(matcher, AddressColumns.of(table), corrections), out, None)


def _download(format: str, write_to: Callable[[Path], None]) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        write_to(path := Path(folder) / f"table.{format}")
        content = path.read_bytes()
    if format == "csv":
        # Without a byte-order mark, Excel opens a CSV file in the system's old code page.
        content = codecs.BOM_UTF8 + content.removeprefix(codecs.BOM_UTF8)
    return Response(content, media_type="application/octet-stream")
