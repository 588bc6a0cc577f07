"""A table held in memory, with its columns found by their headers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from wildtext.common.tables.columns import fold
from wildtext.products.catalogue.labels import is_placeholder

# A less preferred category column must be filled for this many times as many products.
_CLEARLY_FULLER = 1.2
_GUARDED = re.compile(r"'\s*[=+\-@]")


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    rows: list[list[str]]

    def find(self, *names: str) -> int | None:
        """The column with the first of these headers that the sheet has."""
        return next(iter(self.find_all(*names)), None)

    def find_all(self, *names: str) -> list[int]:
        found = (self._positions.get(fold(name)) for name in names)
        return list(dict.fromkeys(column for column in found if column is not None))

    def has(self, *names: str) -> bool:
        return self.find(*names) is not None

    def cells(self, column: int | None) -> list[str]:
        """Trimmed and without formula guards, or all empty for a column that is missing."""
        if column is None:
            return [""] * len(self.rows)
        return [without_guard(row[column]) for row in self.rows]

    def named(self, *names: str) -> list[str]:
        return self.cells(self.find(*names))

    def fullest(self, columns: Sequence[int]) -> int | None:
        """The first of these category columns that is filled nearly as often as any."""

        def filled(column: int) -> int:
            cells = [cell for cell in self.cells(column) if cell]
            used = {cell for cell in set(cells) if not is_placeholder(cell)}
            return sum(cell in used for cell in cells) if len(used) > 1 else 0

        counts = {column: filled(column) for column in columns}
        most = max(counts.values(), default=0)
        return next((c for c in columns if counts[c] * _CLEARLY_FULLER >= most), None)

    @cached_property
    def headers(self) -> list[str]:
        """The columns' names, without differences of case and spacing."""
        return list(map(fold, self.columns))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {header: at for at, header in reversed(list(enumerate(self.headers)))}


def without_guard(cell: str) -> str:
    """Trimmed, and without the apostrophe that keeps "-50% Sale" from being run as a formula."""
    cell = cell.strip()
    return cell[1:].strip() if cell[:1] == "'" and _GUARDED.match(cell) else cell
