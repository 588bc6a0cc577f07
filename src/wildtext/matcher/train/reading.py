"""Users' labelled rows, from files or data frames."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, Table, open_table
from wildtext.registry.labelled import AFFILIATION_NAMES, ID_NAMES, read_count

Source = Path | str | pd.DataFrame | pa.Table

MAX_ROWS = 5_000_000
_TEXT_NAMES = (*AFFILIATION_NAMES, "string", "raw", "raw_name", "variant", "alias", "title")
_LABEL_NAMES = (*ID_NAMES[:-1], "class", "canonical", "canonical_name", "standard_name", "id")


class Row(NamedTuple):
    text: str
    label: str  # the cell as it was written
    weight: int = 1  # how often the string was seen with this label


@dataclass(frozen=True)
class Layout:
    """Where the strings and the labels are. `options` are those of `open_table`."""

    column: str | None
    ids: str | None
    options: dict[str, Any]

    @contextmanager
    def open(self, source: Source) -> Iterator[Table]:
        is_frame = isinstance(source, pd.DataFrame | pa.Table)
        columns = (
            Column("text", self.column, _TEXT_NAMES, option="--column", guess=True),
            Column("label", self.ids, _LABEL_NAMES, option="--ids"),
            Column("count", usual=("count", "frequency", "occurrences"), required=False),
        )
        options = {"header": True, "delimiter": ",", "encoding": "utf-8"}
        with open_table(
            _as_file(source) if is_frame else source,
            *columns,
            **(options if is_frame else self.options),
        ) as table:
            if table.position["text"] == table.position["label"]:
                raise WildtextError(
                    f"{table.name}: the strings and the labels are one column; "
                    "name them with --column and --ids"
                )
            yield table

    def read(self, sources: Sequence[Source]) -> list[Row]:
        rows: list[Row] = []
        for source in sources:
            with self.open(source) as table:
                rows += (row for _, row in labelled_rows(table, MAX_ROWS - len(rows)))
        return rows


def labelled_rows(table: Table, most: int = MAX_ROWS) -> Iterator[tuple[list[str], Row]]:
    """Each row's cells, and what they say."""
    text, label, count = map(table.position.get, ("text", "label", "count"))
    for number, cells in enumerate(table):
        if number == most:
            raise WildtextError(f"there are over {MAX_ROWS:,} rows; merge repeats under `count`")
        weight = 1 if count is None else read_count(cells[count], table.name)
        yield cells, Row(cells[text or 0], cells[label or 0], weight)


def _as_file(frame: pd.DataFrame | pa.Table) -> io.BytesIO:
    """A frame as CSV, so that one reader finds the columns of both."""
    frame = frame.to_pandas() if isinstance(frame, pa.Table) else frame
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(frame.columns)
    writer.writerows(map(_as_cell, row) for row in frame.itertuples(index=False))
    file = io.BytesIO(text.getvalue().encode(errors="replace"))
    file.name = "the data frame"
    return file


def _as_cell(value: Any) -> str:
    if pd.api.types.is_list_like(value):
        return "|".join(map(_as_cell, value))
    if pd.isna(value):
        return ""
    # One missing value turns a column of integers into floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
