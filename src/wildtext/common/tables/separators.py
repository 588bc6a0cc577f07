"""Which separator a text file has, if any.

Affiliations and titles are full of commas, so a list of them must not be taken for a table.
"""

import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from wildtext.common.tables.columns import Column, count_named, is_number
from wildtext.common.tables.delimited import NO_SEPARATOR, DelimitedRows
from wildtext.common.tables.grid import Row, Unreadable, is_blank
from wildtext.common.tables.header import MAX_TITLE_ROWS, has_header_word

SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)

_USUAL = "\t,;|"
_SPELLED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "none": NO_SEPARATOR}
_SAMPLE_ROWS = 200


def named_separator(name: str) -> str:
    separator = _SPELLED.get(name.lower(), name)
    if len(separator) != 1 or separator in '"\r':
        raise Unreadable(f"the delimiter {name!r} is not one character, 'tab' or 'none'")
    return separator


def find_separator(start: str, wanted: Sequence[Column], called_table: bool) -> str:
    """Choose by the header if it names a wanted column, else by how evenly the rows split."""
    samples = {separator: _sample(start, separator) for separator in _USUAL if separator in start}
    samples = {separator: rows for separator, rows in samples.items() if rows}
    headers = {separator: _header_fit(rows, wanted) for separator, rows in samples.items()}
    if any(hits for hits, *_ in headers.values()):
        return max(headers, key=headers.__getitem__)
    lines = _sample(start, NO_SEPARATOR)
    if lines and count_named(lines[0], wanted) and not _second_row_is_header(samples):
        return NO_SEPARATOR
    asks_for_columns = len(wanted) > 1 or any(column.name for column in wanted)
    evenness = {
        separator: _evenness(rows)
        for separator, rows in samples.items()
        if _is_table(rows, separator, (called_table and len(lines) > 1) or asks_for_columns)
    }
    return max(evenness, key=evenness.__getitem__, default=NO_SEPARATOR)


def is_padded(start: str, separator: str) -> bool:
    """Whether a space follows every separator, and so belongs to it and not to the cell."""
    rows = [row for row in _sample(start, separator) if len(row) > 1]
    spaced = sum(any(cell.startswith(" ") for cell in row[1:]) for row in rows)
    return _is_prose(rows[:1]) and spaced > max(1, len(rows) / 2)


def _sample(start: str, separator: str) -> list[Row]:
    rows = DelimitedRows(io.StringIO(start, newline=""), separator)
    return [row for row in islice(rows, _SAMPLE_ROWS) if not is_blank(row)]


def _header_fit(rows: list[Row], wanted: Sequence[Column]) -> tuple[int, float]:
    """How many wanted columns the best header names, and the share of rows that are as wide."""
    best = (0, 0.0)
    for index, row in enumerate(rows[:MAX_TITLE_ROWS]):
        if len(row) > 1 and (hits := count_named(row, wanted)):
            fit = sum(len(other) == len(row) for other in rows[index:]) / len(rows[index:])
            # "Carnegie, Institution, Washington" in a list of strings is no header.
            enough = 0.8 if _is_prose([row]) else 0.5
            if index == 0 or (fit >= enough and len(rows[index:]) > 1):
                best = max(best, (hits, fit))
    return best


def _second_row_is_header(samples: dict[str, list[Row]]) -> bool:
    return any(len(row) > 1 and has_header_word(row) for s in samples.values() for row in s[1:2])


def _is_table(rows: list[Row], separator: str, expected: bool) -> bool:
    split = [row for row in rows if len(row) > 1]
    if not split:
        return False
    numbered = len(split) > 2 and all(is_number(row[0]) for row in split[1:])
    if separator in ",;" and _is_prose(split):
        return numbered and _evenness(rows) > 0.9
    headed = has_header_word(split[0])
    if expected and headed:
        return True
    return _evenness(rows) >= 0.6 and (expected or headed or numbered or separator == "\t")


def _is_prose(rows: list[Row]) -> bool:
    """Punctuation is followed by a space, and a separator seldom is."""
    spaced = [row[1] != "" and all(cell[:1] in (" ", "") for cell in row[1:]) for row in rows]
    return sum(spaced) > len(rows) / 2


def _evenness(rows: list[Row]) -> float:
    """The share of rows that have the commonest width above one, title rows aside."""
    widths = [len(row) for row in rows]
    titles = next((index for index, width in enumerate(widths) if width > 1), len(widths))
    if titles < min(MAX_TITLE_ROWS, len(widths) - 1) and has_header_word(rows[titles]):
        widths = widths[titles:]
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values(), default=0) / len(widths)
