"""JSON from an API: a page, a record, a list of either, or one of them on each line."""

import io
from collections.abc import Iterator
from typing import Any, TextIO

from wildtext.common.json_stream import BLOCK_CHARACTERS, stream_json
from wildtext.papers import limits
from wildtext.papers.paper import Damage
from wildtext.papers.recognition import ascii_start

Object = dict[str, Any]

_ENVELOPES = ("message", "items", "results", "data", "works")
_DEEPEST_ENVELOPE = 5


def read_objects(text: TextIO, start: bytes) -> Iterator[tuple[str, Any] | Damage]:
    """Each record without its envelopes, after where it is. `start` is a copy of the first part."""
    start = ascii_start(start)
    first, _, second = start.partition(b"\n")
    if first[:1] == b"{" == second.lstrip()[:1] and first.rstrip().endswith(b"}"):
        lines = iter(lambda: text.readline(limits.MAX_JSON_CHARACTERS), "")
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield from _records(io.StringIO(line), False, f"line {number}, ")
    else:
        yield from _records(text, start.startswith(b"["), "")


def objects(value: Any) -> list[Object]:
    """The objects of a field that holds one, several or none."""
    return [item for item in listed(value) if isinstance(item, dict)]


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def text_at(value: Any, *keys: str) -> str:
    """The text down a path of keys, through the first item of any list; "" if there is none."""
    for key in keys:
        value = _first(value)
        value = value.get(key) if isinstance(value, dict) else None
    value = _first(value)
    return "" if value is None or isinstance(value, dict | list) else str(value)


def _first(value: Any) -> Any:
    while isinstance(value, list) and value:
        value = value[0]
    return value


def _records(text: TextIO, is_list: bool, line: str) -> Iterator[tuple[str, Any] | Damage]:
    # Files joined end to end have byte-order marks in between.
    blocks, number = iter(lambda: text.read(BLOCK_CHARACTERS).replace("\ufeff", " "), ""), 0
    try:
        for value in stream_json(blocks, is_list, limits.MAX_JSON_CHARACTERS, decimals=True):
            for record in _unwrapped(value, _DEEPEST_ENVELOPE):
                number += 1
                yield f"{line}record {number}", record
    except ValueError as error:
        yield Damage(f"{line}from record {number + 1} on", str(error))


def _unwrapped(value: Any, depth: int) -> Iterator[Any]:
    if isinstance(value, dict) and not value.keys() & {"DOI", "doi", "id"}:
        # In the Lens's envelope, `results` is a number.
        inside = (value[key] for key in _ENVELOPES if isinstance(value.get(key), list | dict))
        value = next(map(listed, inside), value)
    if isinstance(value, list) and depth:
        for item in value:
            yield from _unwrapped(item, depth - 1)
    else:
        yield value
