"""Rows from JSON and JSON Lines."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import chain
from typing import Any, TextIO

from wildtext.common.tables import limits
from wildtext.common.tables.columns import Column, count_named, fold
from wildtext.common.tables.grid import Grid, Row, Unreadable, as_text
from wildtext.common.tables.inputs import InputFile

looks_like_json = re.compile(r'\s*(?:\{\s*"[^"\n]*"\s*:|\[\s*(?:[\[{"]|\]\s*$))').match
_is_json_lines = re.compile(r'\s*(?:\{.*\}|\[.*\]|".*")[ \r]*\n\s*[{\["]').match
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def json_records(file: InputFile, decimals: bool = False) -> Iterator[Any]:
    """The values on the lines of JSON Lines, the items of a JSON list, or the one value."""
    text, limit, number = file.text(), limits.MAX_ROW_CHARACTERS, 1
    decode = json.JSONDecoder(parse_float=Decimal if decimals else float, strict=False).decode
    try:
        start = text.read(limit)
        if _is_json_lines(start):
            first = io.StringIO(start + text.readline(limit), newline="")
            for number, line in enumerate(chain(first, iter(partial(text.readline, limit), "")), 1):
                if len(line) >= limit:
                    raise file.error(f"line {number} is over {limit:,} characters long")
                if line := line.strip(" \t\r\n,\ufeff"):
                    yield decode(line)
        elif len(start) < limit and not re.search(r"\n[}\]]\s*[{\[]", start):
            document = decode(start.strip() or "[]")
            yield from document if isinstance(document, list) else [document]
        else:
            yield from _streamed(file, start, text, decimals)
    except json.JSONDecodeError as error:
        problem = "is cut short" if error.pos == len(error.doc) else "is not valid JSON"
        raise file.error(f"line {number + error.lineno - 1} {problem}: {error.msg}") from error
    except (RecursionError, ValueError, ArithmeticError) as error:
        raise file.error("the JSON is nested too deeply or has a huge number") from error


def _streamed(file: InputFile, start: str, rest: TextIO, decimals: bool) -> Iterator[Any]:
    from wildtext.common.json_stream import BLOCK_CHARACTERS, stream_json

    parts = (iter(partial(part.read, BLOCK_CHARACTERS), "") for part in (io.StringIO(start), rest))
    is_list = start.lstrip().startswith("[")
    try:
        yield from stream_json(chain(*parts), is_list, limits.MAX_ROW_CHARACTERS, decimals)
    except ValueError as error:
        raise file.error(str(error)) from error


def json_grid(file: InputFile, wanted: Sequence[Column]) -> Grid:
    """Read the file twice, as the last record may bring a new key."""
    file.seekable()
    records: Any = partial(json_records, file, decimals=True)
    notes: list[str] = []
    kinds, keys, count, record = _survey(records())
    if count == 1 and kinds == {dict}:
        records = _unwrap(record, wanted, ".jsonl" in file.name.lower(), notes).__iter__
        kinds, keys, *_ = _survey(records())
    if len(kinds) > 1:
        raise Unreadable("its records must be all objects, all lists or all strings")
    if kinds != {dict}:
        rows = (_cells((r or []) if kinds == {list} else [r]) for r in records())
        return Grid("json", enumerate(rows, 1), None if kinds == {list} else ["text"])
    # Keys such as "Text" and "text " are one column, unless a record has both.
    spelling = {fold(key): key for key in reversed(keys)}
    filled = lambda: (record or {} for record in records())  # noqa: E731
    objects = filled()
    if len(spelling) < len(keys) and all(len({*map(fold, r)}) == len(r) for r in filled()):
        usual = {key: spelling[fold(key)] for key in keys}
        keys = [key for key in keys if usual[key] == key]
        objects = ({usual[key]: value for key, value in r.items()} for r in objects)
    rows = (_cells(map(record.get, keys)) for record in objects)
    return Grid("json", enumerate(rows, 1), _cells(keys), notes=notes)


def _survey(records: Iterator[Any]) -> tuple[set[type], list[str], int, Any]:
    """The records' kinds, keys and number, and the last of them."""
    kinds, keys, count, record = set(), dict[str, Any](), 0, None
    for count, record in enumerate(records, 1):  # noqa: B007
        if record is not None:
            kinds.add(type(record) if isinstance(record, dict | list) else str)
        if isinstance(record, dict) and len(keys) <= limits.MAX_COLUMNS:
            keys |= record
    return kinds, list(keys), count, record


def _unwrap(lone: dict[str, Any], wanted: Sequence[Column], is_line: bool, notes: list[str]) -> Any:
    """The records of a lone object: `{"items": [...]}`, a list for each column, or itself."""
    lists = {key: value for key, value in lone.items() if isinstance(value, list)}
    tables = [key for key, items in lists.items() if items and isinstance(items[0], dict)]
    own = count_named([key for key in lone if key not in lists], wanted)
    if len(tables) == 1:
        inner = count_named(list(lists[tables[0]][0]), wanted)
        if inner == own > 0 and not is_line:
            raise Unreadable(f"both the object and its {tables[0]!r} could be the table")
        if inner > own or (inner == own and not is_line):
            notes += [f"read the list {tables[0]!r}"] * (len(lone) > 1)
            return lists[tables[0]]
    elif len(lists) == len(lone) and len(set(map(len, lists.values()))) == 1 and not is_line:
        return [dict(zip(lone, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if len(lone) > 1 and all(isinstance(value, dict) for value in lone.values()):
        raise Unreadable("it is an object of objects; save it as a list of records")
    return [lone]


def _cells(values: Any) -> Row:
    # JSON can spell half of a surrogate pair, which no output could hold.
    cells = map(as_text, values)
    return [cell if cell.isascii() else _LONE_SURROGATE.sub("\ufffd", cell) for cell in cells]
