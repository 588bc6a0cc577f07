"""Exports that are tables. Files may have been joined, so any row can be a new header."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from wildtext.papers.paper import Damage, Paper, Records, UnusableExport

_NOT_OF_A_NAME = re.compile(r"[^a-z0-9]+")
_YEAR_CELL = re.compile(r"\s*(?:\d\W?\d{3}(?:[.,]0)?|NA)?\s*")
# What Dimensions and Embase write above the header, and a Markdown fence.
_PREAMBLE = re.compile(r"About the data:|SEARCH QUERY|-{20}|```")
_MOST_TITLE_ROWS = 30


def column_key(name: str) -> str:
    return _NOT_OF_A_NAME.sub("", name[:80].lower())


class Cells:
    """One row's cells by their column's name; "" under a column that was left out."""

    def __init__(self, row: Sequence[str], position: dict[str, int]) -> None:
        self._row = row
        self._position = position

    def __getitem__(self, key: str) -> str:
        index = self._position.get(key, len(self._row))
        return self._row[index].strip() if index < len(self._row) else ""

    def count(self, key: str) -> str:
        """A cell of a column that leaves zero blank."""
        return self[key] or ("0" if key in self._position else "")


class Layout(NamedTuple):
    """A database's table. A header that has all the columns of one signature is its own."""

    signatures: Sequence[set[str]]
    year_column: str
    read: Callable[[Cells], Paper]


def refused_layout(signatures: Sequence[set[str]], advice: str) -> Layout:
    """A database's table that lacks the authors' own addresses."""

    def refuse(_: Cells) -> Paper:
        raise UnusableExport(advice)

    return Layout(signatures, "", refuse)


def read_rows(rows: Iterable[Sequence[str]], layouts: Sequence[Layout]) -> Records:
    """Yield nothing if no header is among the first rows."""
    layout: Layout | None = None
    position: dict[str, int] = {}
    records = 0
    for number, row in enumerate(rows, 1):
        cells = Cells(row, position)
        if layout is None or not cells[layout.year_column].isdigit():
            keys = [column_key(cell) for cell in row]
            if found := _layout_of(set(keys), layouts):
                layout, position = found, {key: i for i, key in reversed(list(enumerate(keys)))}
                continue
            if layout is None and number > _MOST_TITLE_ROWS:
                return
            if layout is None or _is_no_record(row):
                continue
        paper, records = layout.read(cells), records + 1
        if not _YEAR_CELL.fullmatch(cells[layout.year_column][:20]):
            yield Damage(f"row {number}", "its cells are not under their columns")
        elif not (paper.ids or paper.year or paper.has_address or (paper.title and paper.authors)):
            # Such as a row of totals, added in a spreadsheet.
            yield Damage(f"row {number}", "it has no id, year, or title with authors")
        else:
            yield paper
    if layout and not records:
        yield Damage("below the header", "it holds no records")


def _layout_of(header: set[str], layouts: Sequence[Layout]) -> Layout | None:
    return next((each for each in layouts if any(s <= header for s in each.signatures)), None)


def _is_no_record(row: Sequence[str]) -> bool:
    return not "".join(row).strip() or bool(_PREAMBLE.search(row[0][:20]))
