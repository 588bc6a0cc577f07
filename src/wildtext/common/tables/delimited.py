"""Rows from CSV, TSV and one string a line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice
from typing import TextIO, cast

from wildtext.common.tables import limits
from wildtext.common.tables.columns import Column, count_named, is_header_word
from wildtext.common.tables.grid import Grid, NumberedRows, Row, Unreadable, is_blank, is_number

# Stands in for the separator of a one-column file: no line holds it anywhere but at its end.
NO_SEPARATOR = "\n"

_SPELLED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "none": NO_SEPARATOR}
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_OPEN_QUOTE = re.compile(r' *"(?:[^"]++|"")*+\Z')


def delimited_grid(
    start: str, rest: TextIO, wanted: Sequence[Column], asked: str | None, is_csv: bool
) -> Grid:
    """`start` is the first whole lines. `is_csv` says that the file's name promises a table."""
    if declared := _SEPARATOR_LINE.match(start):
        asked, start = asked or declared[1], start[declared.end() :]
    separator = _SPELLED.get(asked.lower(), asked) if asked else _sniff(start, wanted, is_csv)
    if len(separator) != 1 or separator in '"\r':
        raise Unreadable(f"the delimiter {asked!r} is not one character, 'tab' or 'none'")
    sample = _sample(start, separator)
    is_list = separator == NO_SEPARATOR and not (is_csv or count_named(sample[0], wanted))
    grid = Grid("delimited", iter(()), separator=separator, is_list=is_list)
    more = iter(partial(rest.readline, limits.MAX_ROW_CHARACTERS), "")
    grid.rows = _parse(chain(io.StringIO(start, newline=""), more), grid, "\r\r\n" in start)
    split = [row for row in sample if len(row) > 1]
    spaced = sum(any(cell.startswith(" ") for cell in row[1:]) for row in split)
    if _is_prose(split[:1]) and spaced > max(1, len(split) / 2):  # "id, text", as people type it
        grid.rows = ((line, [cell.removeprefix(" ") for cell in row]) for line, row in grid.rows)
    return grid


def cell_spans(text: str, offset: int, separator: str) -> list[tuple[int, int]]:
    """Where each cell of the row at `offset` starts and ends, with its quotes."""
    spans = []
    while cell := _cell_pattern(separator).match(text, offset):
        spans.append(cell.span())
        offset = cell.end() + 1
        if not cell[2]:
            break
    return spans


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    """Group 1 is the text between a cell's quotes, and 2 the separator before a further cell."""
    ends, pad = re.escape(separator) + r"\r\n", " *" * (separator != " ")
    quoted = rf'{pad}"((?:[^"]++|"")*+)"{pad}(?![^{ends}])'
    return re.compile(rf"(?:{quoted}|[^{ends}]*)(?=((?!\n){re.escape(separator)})?)")


def _parse(lines: Iterator[str], grid: Grid, doubles_returns: bool = False) -> NumberedRows:
    """Each row with its first line. The `csv` module takes the lines that are whole and strict."""
    separator, number = grid.separator, 0
    unread: list[str] = []  # a stack, of the lines to take before any more
    alone: list[str] = []
    strict = csv.reader(iter(alone.pop, ""), delimiter=separator.strip("\n") or "\0", strict=True)
    while line := unread.pop() if unread else next(lines, ""):
        number += 1
        if len(line) >= limits.MAX_ROW_CHARACTERS:
            raise Unreadable(f"line {number} is over {limits.MAX_ROW_CHARACTERS:,} characters long")
        if '"' not in line:
            if cells := line.rstrip("\r\n"):
                yield number, cells.split(separator)
            elif not (doubles_returns and line == "\r\n"):  # CSV written as text on Windows
                yield number, []
            continue
        alone.append(line)
        try:
            row, more_lines = next(strict), 0
        except (csv.Error, IndexError):
            row = []
        if not row or f'{separator} "' in line:
            row, more_lines = _parse_leniently(line, number, lines, unread, grid)
        yield number, row
        number += more_lines


def _parse_leniently(
    text: str, number: int, lines: Iterator[str], unread: list[str], grid: Grid
) -> tuple[Row, int]:
    """A quote opens a cell only if another closes it, so a stray one swallows no rows."""
    row, offset, taken = [], 0, [text]
    while True:
        is_open = not grid.is_list and bool(_OPEN_QUOTE.match(text, offset))
        while is_open and (line := unread.pop() if unread else next(lines, "")):
            taken.append(line)
            text += line
            if len(text) > limits.MAX_ROW_CHARACTERS:
                limit = f"{limits.MAX_ROW_CHARACTERS:,} characters"
                raise Unreadable(f"the quotes that open on line {number} hold over {limit}")
            if '"' in line.replace('""', ""):
                break
        cell = cast(re.Match[str], _cell_pattern(grid.separator).match(text, offset))
        row.append(cell[0] if cell[1] is None else cell[1].replace('""', '"'))
        if is_open and cell[1] is None and not grid.notes:
            grid.notes.append(f"a quote on line {number} is never closed; it was kept as text")
        offset = cell.end() + 1
        if not cell[2]:
            used = len(io.StringIO(text[:offset], newline="").readlines())
            unread += reversed(taken[used:])
            return row, used - 1


def _sample(start: str, separator: str) -> list[Row]:
    rows = _parse(io.StringIO(start, newline=""), Grid("", iter(()), separator=separator))
    return [row for _, row in islice(rows, 200) if not is_blank(row)] or [[]]


def _sniff(start: str, wanted: Sequence[Column], is_csv: bool) -> str:
    # Not csv.Sniffer or CleverCSV: both cut a plain list of affiliations at its commas.
    lines = _sample(start, NO_SEPARATOR)
    is_expected = (is_csv and len(lines) > 1) or len(wanted) > 1 or any(c.name for c in wanted)
    fits = {NO_SEPARATOR: (count_named(lines[0], wanted) / 2, 0.0)}
    for separator in filter(start.__contains__, "\t,;|"):
        fits[separator] = _fit(_sample(start, separator), separator, wanted, is_expected)
    return max(fits, key=fits.__getitem__)


def _fit(
    rows: list[Row], separator: str, wanted: Sequence[Column], is_expected: bool
) -> tuple[float, float]:
    """How many wanted columns a header names, and how evenly the rows split if they are a table."""
    if not (top := [row for row in rows[: limits.MAX_TITLE_ROWS + 1] if len(row) > 1]):
        return 0, 0
    header = max(top, key=lambda row: count_named(row, wanted))
    named = count_named(header, wanted)
    is_headed = any(map(is_header_word, header))
    body = rows[rows.index(header) :] if named or is_headed else rows
    split = [row for row in body if len(row) > 1]
    evenness = max(Counter(map(len, split)).values()) / len(body)
    # "Carnegie, Institution, Washington" in a list of strings is no header.
    enough = 0.8 if _is_prose([header]) else 0.5
    if named and (header is rows[0] or (len(body) > 1 and evenness >= enough)):
        return named, evenness
    is_numbered = len(split) > 2 and all(is_number(row[0]) for row in split[1:])
    if separator in ",;" and _is_prose(split):
        return 0, evenness * (is_numbered and evenness > 0.9)
    signs = is_expected + is_headed + (is_numbered or separator == "\t")
    is_table = (is_expected and is_headed) or (signs and evenness >= 0.6)
    return (0.5 * (is_headed and header in rows[1:2]), evenness) if is_table else (0, 0)


def _is_prose(rows: list[Row]) -> bool:
    """Punctuation is followed by a space, and a separator seldom is."""
    spaced = [row[1] != "" and all(cell[:1] in (" ", "") for cell in row[1:]) for row in rows]
    return sum(spaced) > len(rows) / 2
