"""What every format is read into: rows of text cells, before the header is known."""

import datetime
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Row = list[str]


class Unreadable(Exception):
    """A fault in a table. The reader adds the file's name to the message."""


@dataclass
class Grid:
    rows: Iterator[Row]
    names: Row | None = None  # set by formats that name their columns apart from the rows
    separator: str = ","
    plain_list: bool = False  # one string a line, so nothing above a header is a title


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def as_text(value: Any) -> str:
    """Spell a typed cell as a person would have typed it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return "|".join(map(as_text, value))
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    if type(value) is float:
        return "" if value != value else repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    return str(value)
