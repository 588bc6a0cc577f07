"""Users' labelled rows, from files or data frames."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import pandas as pd
import pyarrow as pa

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, open_table
from wildtext.common.tables.columns import locate, not_found
from wildtext.registry.labelled import AFFILIATION_NAMES, COUNT_NAMES, ID_NAMES, read_count

Source: TypeAlias = Path | str | pd.DataFrame | pa.Table

MAX_ROWS = 5_000_000
_SAMPLE = 1000  # rows, by which the column of strings is guessed
_TEXT_NAMES = (*AFFILIATION_NAMES, "string", "raw", "raw_name", "variant", "alias", "title")
_LABEL_NAMES = (*ID_NAMES[:-1], "class", "canonical", "canonical_name", "standard_name", "id")

logger = logging.getLogger(__name__)


class Row(NamedTuple):
    text: str
    label: str  # the cell as it was written
    weight: int = 1  # how often the string was seen with this label


class Cells(NamedTuple):
    """A file or a frame, with the position of each column that was found."""

    name: str
    columns: list[str]
    position: dict[str, int]
    rows: Iterable[list[str]]

    def labelled(self, most: int = MAX_ROWS) -> Iterator[tuple[list[str], Row]]:
        """Each row's cells, and what they say."""
        text, label = self.position["text"], self.position["label"]
        count = self.position.get("count")
        if text == label:
            raise WildtextError(
                f"{self.name}: the strings and the labels are one column; see --column and --ids"
            )
        uncounted = 0
        for number, cells in enumerate(self.rows):
            if number == most:
                raise WildtextError(f"there are over {MAX_ROWS:,} rows; merge repeats as `count`")
            try:
                weight = 1 if count is None else read_count(cells[count], self.name)
            except WildtextError:  # the column was found by its header, and may mean anything
                weight, uncounted = 1, uncounted + 1
            yield cells, Row(cells[text], cells[label], weight)
        if uncounted and count is not None:
            message = "%s: %d row(s) have no whole number under %r, and vote once"
            logger.warning(message, self.name, uncounted, self.columns[count])


@dataclass(frozen=True)
class LabelledLayout:
    """Where the strings and the labels are. `options` are those of `open_table`."""

    column: str | None
    ids: str | None
    options: dict[str, Any]

    @contextmanager
    def open(self, source: Source) -> Iterator[Cells]:
        if isinstance(source, Path | str):
            with open_table(source, *self._wanted("--column", "--ids"), **self.options) as table:
                yield Cells(table.name, table.columns, table.position, table)
        else:
            yield self._cells_of(source.to_pandas() if isinstance(source, pa.Table) else source)

    def read(self, sources: Sequence[Source]) -> list[Row]:
        rows: list[Row] = []
        for source in sources:
            with self.open(source) as cells:
                rows += (row for _, row in cells.labelled(MAX_ROWS - len(rows)))
        return rows

    def _cells_of(self, frame: pd.DataFrame) -> Cells:
        names, wanted = list(map(str, frame.columns)), self._wanted("column=", "ids=")
        rows = [list(map(_as_cell, row)) for row in frame.itertuples(index=False)]
        position = locate(wanted, names, rows[:_SAMPLE])
        for column in wanted:
            if column.required and column.role not in position:
                raise WildtextError(not_found(column, names, None))
        return Cells("the data frame", names, position, rows)

    def _wanted(self, text_option: str, label_option: str) -> tuple[Column, ...]:
        return (
            Column("text", self.column, _TEXT_NAMES, option=text_option, guess=True),
            Column("label", self.ids, _LABEL_NAMES, option=label_option),
            Column("count", usual=COUNT_NAMES, required=False),
        )


def _as_cell(value: Any) -> str:
    if pd.api.types.is_list_like(value):
        return "|".join(map(_as_cell, value))
    if pd.isna(value):
        return ""
    # One missing value turns a column of integers into floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
