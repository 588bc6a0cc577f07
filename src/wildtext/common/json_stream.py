"""JSON values one at a time, in bounded memory."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

BLOCK_CHARACTERS = 2**16

_SPACE = re.compile(r"\s*")
# Lists in a row are read as one.
_BEFORE_FIRST = re.compile(r"\s*\[(?:\s*\]\s*\[)*\s*")
_BEFORE_NEXT = re.compile(r"\s*(?:,|(?:\]\s*\[\s*)+)\s*")
_AFTER_LAST = re.compile(r"(?:\s*[][])*\s*\]\s*")
_LONGEST_TOKEN = 12  # so near the end of a block, a value may only seem whole or wrong
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LONE_SURROGATE = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.I)


def stream_json(blocks: Iterable[str], is_list: bool, limit: int, decimals: bool) -> Iterator[Any]:
    """The items of a list, or values in a row, each of up to `limit` characters.

    A ValueError says what is wrong with the text.
    """
    decoder = json.JSONDecoder(parse_float=Decimal if decimals else float)
    before = _BEFORE_FIRST if is_list else _SPACE
    blocks, text, at, is_last = filter(None, blocks), "", 0, False
    while not is_last:
        if len(text) - at > limit:
            raise ValueError(
                f"a JSON record is over {limit:,} characters long, or lacks its comma; "
                "use a list of records or JSON Lines"
            )
        text, is_last = _extended(text[at:], blocks, limit)
        at, end = 0, len(text) - (0 if is_last else _LONGEST_TOKEN)
        while (gap := before.match(text, at)) and (found := _value(decoder, text, gap.end(), end)):
            value, at = found
            before = _BEFORE_NEXT if is_list else _SPACE
            yield value
    if not (_AFTER_LAST if is_list else _SPACE).fullmatch(text, at):
        raise ValueError(f"the JSON is cut short or not valid at {text[at : at + 40]!r}")


def _extended(text: str, blocks: Iterator[str], limit: int) -> tuple[str, bool]:
    """The text doubled, so that a long value is tried only a few times, and whether it ends."""
    parts, size = [text], len(text)
    for block in blocks:
        parts.append(block)
        if (size := size + len(block)) > min(2 * len(text), limit):
            return "".join(parts), False
    return "".join(parts), True


def _value(decoder: json.JSONDecoder, text: str, start: int, end: int) -> tuple[Any, int] | None:
    """The value at `start` and where it stops; None if it does not stop by `end`."""
    try:
        value, stop = decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        if error.pos >= end or error.msg.startswith("Unterminated") or text[start] == "]":
            return None
        raise ValueError(f"the JSON is cut short or not valid: {error.msg}") from error
    except RecursionError as error:
        raise ValueError("the JSON is about 1,000 levels deep, or more") from error
    except (ValueError, ArithmeticError) as error:
        raise ValueError("the JSON has a number of too many digits") from error
    if _SURROGATE.search(text, start, stop):  # no output could hold half of a pair
        value = decoder.decode(_LONE_SURROGATE.sub(lambda lone: lone[1] or "?", text[start:stop]))
    return (value, stop) if stop <= end else None
