"""What every format is read into: rows of text cells, before the header is known."""

import datetime
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Row = list[str]
NumberedRows = Iterator[tuple[int, Row]]

is_number = re.compile(r"\s*[-+]?\d[\d.,:/ -]{0,40}").fullmatch


class Unreadable(Exception):
    """A fault in a table. The reader adds the file's name to the message."""


@dataclass
class Grid:
    format: str
    rows: NumberedRows
    names: Row | None = None  # set by formats that name their columns apart from the rows
    arrow_types: Sequence[Any] = ()
    separator: str = ""
    height: int = 0  # of a sheet
    is_list: bool = False  # one string a line, so nothing above a header is a title
    notes: list[str] = field(default_factory=list)


class TypedCell(str):
    """A cell's text, which brings the value that it had along to the writer."""

    __slots__ = ("value",)
    value: Any


class ColumnName(str):
    """A column's name, which tells the writer where the column came from."""

    is_from_workbook = False
    arrow_type: Any = None
    needs_mark = False

    def __new__(cls, name: str, like: str = "", **origin: Any) -> "ColumnName":
        column = super().__new__(cls, name)
        vars(column).update(getattr(like, "__dict__", {}), **origin)
        return column


def typed(value: Any) -> str:
    cell = TypedCell(as_text(value))
    cell.value = value
    return cell


def as_text(value: Any) -> str:
    """Spell a value as a person would have typed it."""
    if type(value) in (str, int):
        return str(value)
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return "|".join(map(as_text, value))
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=json_value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    return value.decode("utf-8", "backslashreplace") if isinstance(value, bytes) else str(value)


def json_value(value: Any) -> float | str:
    return float(value) if hasattr(value, "__float__") else as_text(value)


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def is_code(cell: str) -> bool:
    """Whether a cell is a number, a date, an id or a link, as opposed to words."""
    return bool(is_number(cell) or re.fullmatch(r"\S*[\d@/]\S*", cell[:200].strip()))
