"""Rows from JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from wildtext.common.tables import limits
from wildtext.common.tables.columns import fold
from wildtext.common.tables.decoding import decoded
from wildtext.common.tables.grid import Grid, Row, Unreadable, as_text
from wildtext.common.tables.streams import Content

_STARTS_AS_JSON = re.compile(r'\s*(?:\{\s*"[^"\n]*"\s*:|\[\s*(?:[\[{"]|\]\s*$))')
_LIST_A_LINE = re.compile(r"\s*\[ *[^ {\[\r\n][^\n]*\][ \r]*\n\s*\[")
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1e]*")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_BLOCK_CHARACTERS = 256 * 1024


class _Decimal(float):
    """A JSON number that remembers its spelling, so that 1.10 stays 1.10."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling

    def __str__(self) -> str:
        return self.spelling


_DECODER = json.JSONDecoder(parse_float=_Decimal, parse_constant=lambda _: None, strict=False)


def looks_like_json(start: str) -> bool:
    return bool(_STARTS_AS_JSON.match(start))


def json_grid(content: Content, encoding: str, start: str) -> Grid:
    """Read the file twice, as the last record may bring a new key."""
    one_a_line = bool(_LIST_A_LINE.match(start))

    def records() -> Iterator[Any]:
        with decoded(content.seekable(), encoding) as text:
            yield from _records(text, one_a_line)

    keys: dict[str, None] = {}
    kinds = set()
    for record in records():
        if record is not None:
            kinds.add(type(record) if isinstance(record, dict | list) else str)
        if isinstance(record, dict) and not keys.keys() >= record.keys():
            keys.update(dict.fromkeys(record))
            if len(keys) > limits.MAX_COLUMNS:
                raise Unreadable(f"it has more than {limits.MAX_COLUMNS:,} different keys")
    if len(kinds) > 1:
        raise Unreadable("its records must be all objects, all lists or all strings")
    if kinds == {list}:
        return Grid(_cells(record or []) for record in records())
    if kinds == {dict}:
        spellings = _spellings(keys, records())
        rows = (_cells(_fields(record or {}, spellings)) for record in records())
        return Grid(rows, names=_cells([same[0] for same in spellings]))
    return Grid((_cells([record]) for record in records()), names=["text"])


def _spellings(keys: dict[str, None], records: Iterator[Any]) -> list[list[str]]:
    """Group keys such as "Text" and "text " into one column, unless a record has both."""
    groups: dict[str, list[str]] = {}
    for key in keys:
        groups.setdefault(fold(key), []).append(key)
    doubles = [set(group) for group in groups.values() if len(group) > 1]
    if doubles and any(len(d.intersection(r or ())) > 1 for r in records for d in doubles):
        return [[key] for key in keys]
    return list(groups.values())


def _fields(record: dict[str, Any], spellings: list[list[str]]) -> list[Any]:
    return [
        record.get(same[0])
        if len(same) == 1
        else next((record[k] for k in same if k in record), "")
        for same in spellings
    ]


def _cells(values: list[Any]) -> Row:
    # JSON can spell half of a surrogate pair, which no output could hold.
    cells = map(as_text, values)
    return [cell if cell.isascii() else _LONE_SURROGATE.sub("\ufffd", cell) for cell in cells]


def _records(text: TextIO, one_a_line: bool) -> Iterator[Any]:
    values = _Values(text)
    if values.peek() == "[" and not one_a_line:
        while values.take("["):
            while not values.take("]"):
                yield values.read()
        if values.peek():
            raise Unreadable("there is more text after the JSON array")
    elif values.peek():
        first = values.read()
        yield from [first] if values.peek() else _unwrap(first)
        while values.peek():
            yield values.read()


def _unwrap(document: Any) -> list[Any]:
    """The records of a lone object: `{"items": [...]}`, a list for each column, or itself."""
    if not isinstance(document, dict) or not document:
        return [document]
    lists = [value for value in document.values() if isinstance(value, list)]
    tables = [value for value in lists if value and isinstance(value[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if len(lists) == len(document) and len(set(map(len, lists))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    if len(document) > 1 and all(isinstance(value, dict) for value in document.values()):
        raise Unreadable("it is an object of objects; save it as a list of records")
    return [document]


class _Values:
    """JSON values taken one at a time from a stream."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        self._lines_before = 0

    def peek(self) -> str:
        """The next character that matters, or "" at the end."""
        while True:
            gap = _BETWEEN_VALUES.match(self._buffer, self._position)
            assert gap is not None
            self._position = gap.end()
            if self._position < len(self._buffer) or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._position += found
        return found

    def read(self) -> Any:
        if not self.peek():
            raise Unreadable("the JSON is cut short")
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                line = self._lines_before + error.lineno
                cut_off = error.msg.startswith("Unterminated") or len(error.doc) - error.pos < 16
                if not (cut_off and self._read_more()):
                    raise Unreadable(f"line {line} is not valid JSON: {error.msg}") from error
            except (RecursionError, ValueError) as error:
                raise Unreadable("the JSON is nested too deeply or has a huge number") from error
            else:
                # A number near the end of the buffer may go on in the next block.
                size = end - self._position
                if len(self._buffer) - end > 2 or not self._read_more():
                    self._position += size
                    return value

    def _read_more(self) -> bool:
        self._lines_before += self._buffer.count("\n", 0, self._position)
        self._buffer, self._position = self._buffer[self._position :], 0
        if len(self._buffer) > limits.MAX_ROW_CHARACTERS:
            raise Unreadable(
                f"the JSON record at line {self._lines_before + 1} is longer than "
                f"{limits.MAX_ROW_CHARACTERS:,} characters; use a list of records or JSON Lines"
            )
        more = self._text.read(max(_BLOCK_CHARACTERS, len(self._buffer)))
        self._buffer += more
        return bool(more)
