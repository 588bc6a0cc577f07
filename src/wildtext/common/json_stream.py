"""JSON values one at a time, through ijson, within the limits that keep it safe."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import ijson

BLOCK_CHARACTERS = 2**14
# ijson's time grows with the square of the depth, and its C parser crashes on a huge integer.
MAX_DEPTH = 1000
_MAX_DIGITS = 4000
_HUGE_NUMBER = re.compile(rf"(?<!\d)\d{{{_MAX_DIGITS}}}")


def stream_json(blocks: Iterable[str], is_list: bool, limit: int, decimals: bool) -> Iterator[Any]:
    """The items of a list, or values in a row, each of up to `limit` characters.

    A ValueError says what is wrong with the text.
    """
    values, size, depth, before = ijson.sendable_list(), 0, 0, ""
    parser = ijson.items_coro(
        values, "item" * is_list, multiple_values=True, use_float=not decimals
    )
    try:
        for block in blocks:
            size += len(block)
            depth += sum(map(block.count, "[{")) - sum(map(block.count, "]}"))
            if size > limit or depth > MAX_DEPTH:
                raise ValueError(
                    f"a JSON record is over {limit:,} characters long or {MAX_DEPTH:,} levels "
                    "deep; use a list of records or JSON Lines"
                )
            if _HUGE_NUMBER.search(before := before[-_MAX_DIGITS:] + block):
                raise ValueError(f"the JSON has a number of over {_MAX_DIGITS:,} digits")
            parser.send(block.encode(errors="replace"))
            if values:
                yield from values
                values[:], size, depth = [], 0, 0
        parser.close()
    except (ijson.JSONError, UnicodeError, ArithmeticError) as error:
        yield from values
        reason = " ".join(str(error).split())[:150]
        raise ValueError(f"the JSON is cut short or not valid: {reason}") from error
    yield from values
