"""Tables from and to the page, through the project's one reader and writer."""

import codecs
import io
import logging
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import HTTPException, Response
from fastapi.responses import JSONResponse

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Table, open_input, open_table, table_writer
from wildtext.matcher.tables.columns import affiliation_column
from wildtext.papers.addresses import address_table
from wildtext.papers.recognition import is_export
from wildtext.server import limits

_TOO_LARGE = (
    f"the page takes up to {limits.MAX_PAGE_ROWS:,} rows and "
    f"{limits.MAX_PAGE_CHARACTERS:,} characters; use `wildtext match` for more"
)


def read_upload(content: bytes, name: str) -> JSONResponse:
    """The table, and the reader's notes on it. Where the column is not obvious, the page asks."""
    rows, size = [], 0
    with _notes() as notes, _opened(content, name) as table:
        for row in table:
            rows.append(row)
            size += sum(map(len, row)) + 3 * len(row)
            if len(rows) > limits.MAX_PAGE_ROWS or size > limits.MAX_PAGE_CHARACTERS:
                raise HTTPException(413, _TOO_LARGE)
    if not rows:
        raise WildtextError(f"{table.name} has no rows")
    column = table.position.get("text")
    return JSONResponse({"columns": table.columns, "column": column, "rows": rows, "notes": notes})


def table_download(
    format: str, columns: Sequence[str], added: Sequence[str], rows: Iterable[list[Any]]
) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"table.{format}"
        with table_writer(path, columns, added=added) as write:
            write(rows)
        content = path.read_bytes()
    if format == "csv":
        # Without the mark, Excel opens a CSV file in the system's old code page.
        content = codecs.BOM_UTF8 + content.removeprefix(codecs.BOM_UTF8)
    return Response(content, media_type="application/octet-stream")


@contextmanager
def _opened(content: bytes, name: str) -> Iterator[Table]:
    stream = io.BytesIO(content)
    stream.name = name
    wanted = replace(affiliation_column(None), required=False)
    with open_input(stream) as file:
        if is_export(file.start):
            yield address_table(file, [wanted])
        else:
            with open_table(file, wanted) as table:
                yield table


class _Notes(logging.Handler):
    """Collects the warnings of the thread that made it, and none of another request's."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._thread = threading.get_ident()
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.messages.append(record.getMessage())


@contextmanager
def _notes() -> Iterator[list[str]]:
    notes, logger = _Notes(), logging.getLogger("wildtext")
    logger.addHandler(notes)
    try:
        yield notes.messages
    finally:
        logger.removeHandler(notes)
