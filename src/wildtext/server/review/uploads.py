"""Files from the page, read by the code that `papers` and `match` use.

The server keeps no file. The browser sends them to be listed, and again for each result.
"""

import logging
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import BaseModel, Field, NonNegativeInt

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Table, join_tables, open_input, open_table
from wildtext.matcher.tables.columns import affiliation_column
from wildtext.papers.edits import is_papers_table
from wildtext.papers.paper import Paper, UnusableExport
from wildtext.papers.reading import papers_in, read_exports
from wildtext.papers.recognition import is_export
from wildtext.server import limits
from wildtext.server.limits import Items


class _Heading(BaseModel):
    """The first line of an upload, as JSON. The files' bytes follow it, end to end."""

    files: Items[tuple[str, NonNegativeInt]] = Field(min_length=1, max_length=limits.MAX_PAGE_FILES)
    column: str | None = None
    is_pasted: bool = False


@dataclass
class Upload:
    """The papers of some exports, or else a table. `notes` is complete once it is closed."""

    papers: list[Paper] = field(default_factory=list)
    table: Table | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def is_papers_table(self) -> bool:
        return self.table is not None and is_papers_table(self.table.columns)


@contextmanager
def open_upload(body: bytes) -> Iterator[Upload]:
    line, _, content = body.partition(b"\n")
    heading, upload = _Heading.model_validate_json(line), Upload()
    with tempfile.TemporaryDirectory() as folder, _warnings() as warnings:

        def as_named(message: str) -> str:
            return message.replace(f"{folder}{os.sep}", "")

        try:
            with ExitStack() as stack:
                paths = _unpack(heading, content, Path(folder))
                upload.papers = _papers(Path(folder), paths)
                for paper in upload.papers:
                    paper.source_file = as_named(paper.source_file)
                if not upload.papers:
                    warnings.clear()
                    upload.table = _table(paths, heading, content, stack)
                yield upload
        except WildtextError as error:
            raise WildtextError(as_named(str(error))) from error
        upload.notes = list(map(as_named, warnings))


def _unpack(heading: _Heading, content: bytes, folder: Path) -> list[Path]:
    paths, start = [], 0
    for number, (written, size) in enumerate(heading.files, 1):
        name = "".join(c if c.isalnum() or c in " .,()&+-" else "_" for c in written)
        path = folder / (name[-60:].strip(". ") or "file")
        while path.exists():
            path = path.with_name(f"{number}-{path.name}")
        path.write_bytes(content[start : start + size])
        paths.append(path)
        start += size
    return paths


def _papers(folder: Path, paths: list[Path]) -> list[Paper]:
    """Empty if the files are ordinary tables."""
    try:
        papers = read_exports(folder).papers
    except WildtextError:
        if any(map(_can_only_be_an_export, paths)):
            raise
        return []
    # A user's own table may have a database's headers, with the addresses in another column.
    is_of_use = any(paper.has_address for paper in papers)
    return papers if is_of_use or any(map(_can_only_be_an_export, paths)) else []


def _can_only_be_an_export(path: Path) -> bool:
    with open_input(path) as file:
        try:
            next(papers_in(file, []), None)
        except WildtextError as error:
            if isinstance(error.__cause__, UnusableExport):
                return True
        return is_export(file.start)


def _table(paths: list[Path], heading: _Heading, content: bytes, stack: ExitStack) -> Table:
    wanted = replace(affiliation_column(heading.column), required=False)
    # Pasted text is one string a line, commas and all, unless it is cells from a spreadsheet.
    delimiter = "none" if heading.is_pasted and b"\t" not in content else None
    tables = [stack.enter_context(open_table(path, wanted, delimiter=delimiter)) for path in paths]
    lacking = [table.name for table in tables if "text" not in table.position]
    if 0 < len(lacking) < len(tables):
        raise WildtextError(f"{lacking[0]} lacks the other files' column of affiliations")
    return join_tables(tables, "source_file", [path.name for path in paths])


class _Warnings(logging.Handler):
    """Collects the warnings of the thread that made it, and none of another request's."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._thread = threading.get_ident()
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.messages.append(record.getMessage())


@contextmanager
def _warnings() -> Iterator[list[str]]:
    handler, logger = _Warnings(), logging.getLogger("wildtext")
    logger.addHandler(handler)
    try:
        yield handler.messages
    finally:
        logger.removeHandler(handler)
