"""Rows from CSV, TSV and one string a line."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from typing import TextIO

from wildtext.common.tables import limits
from wildtext.common.tables.grid import Row, Unreadable

# Stands in for the separator of a one-column file: no line holds it anywhere but at its end.
NO_SEPARATOR = "\n"

_BLOCK_CHARACTERS = 32 * 1024
_INSIDE_QUOTES = re.compile(r'(?:[^"]++|"")*+')


class DelimitedRows:
    """Parses blocks of lines with the `csv` module, and by hand where a block is not strict CSV.

    A quote opens a cell only if a quote later closes that cell. Any other is part of the text,
    so a stray one neither vanishes nor swallows the rows below it.
    """

    def __init__(self, text: TextIO, separator: str, multiline: bool = True) -> None:
        self._text = text
        self._separator = separator
        self._multiline = multiline
        self._lines: deque[str] = deque()
        self._lines_read = 0
        pad = "" if separator == " " else " *"
        self._opening = re.compile(f'{pad}"')
        self._closing = re.compile(f'"{pad}(?=[\r\n]|{re.escape(separator)}|$)')
        self.unclosed_quote_line: int | None = None

    def __iter__(self) -> Iterator[Row]:
        while block := self._read_block():
            if (rows := self._parse_strictly(block)) is not None:
                self._lines.clear()
                yield from rows
            while self._lines:
                yield self._parse_row()

    def _read_block(self) -> str:
        block = self._text.read(_BLOCK_CHARACTERS) + self._text.readline(limits.MAX_ROW_CHARACTERS)
        if block.endswith("\r"):
            block += self._text.readline(limits.MAX_ROW_CHARACTERS)
        # Writing CSV in text mode on Windows doubles the carriage return.
        lines = io.StringIO(block.replace("\r\r\n", "\r\n"), newline="").readlines()
        self._lines += lines
        self._lines_read += len(lines)
        if len(block) >= limits.MAX_ROW_CHARACTERS <= max(map(len, lines)):
            raise Unreadable(
                f"line {self._lines_read} is longer than {limits.MAX_ROW_CHARACTERS:,} characters"
            )
        return block

    def _parse_strictly(self, block: str) -> list[Row] | None:
        if self._separator == NO_SEPARATOR or f'{self._separator} "' in block:
            return None
        try:
            return list(csv.reader(self._lines, delimiter=self._separator, strict=True))
        except csv.Error:
            return None

    def _parse_row(self) -> Row:
        line = self._lines.popleft()
        if '"' not in line:
            line = line.rstrip("\r\n")
            return line.split(self._separator) if line else []
        row, position = [], 0
        while True:
            opening = self._opening.match(line, position)
            if opening and (quoted := self._quoted_cell(line, opening.end())):
                cell, line, end = quoted
            else:
                end = line.find(self._separator, position)
                end = len(line) if end < 0 else end
                cell = line[position:end].rstrip("\r\n")
            row.append(cell)
            if self._separator == NO_SEPARATOR or not line.startswith(self._separator, end):
                return row
            position = end + 1

    def _quoted_cell(self, line: str, start: int) -> tuple[str, str, int] | None:
        """The cell, the line that it ends on and where; None if it is not properly closed."""
        opening_line = self._lines_read - len(self._lines)
        parts, taken, size = [], [], 0
        while True:
            inside = _INSIDE_QUOTES.match(line, start)
            assert inside is not None
            parts.append(inside.group())
            size += len(parts[-1])
            if closing := self._closing.match(line, inside.end()):
                return "".join(parts).replace('""', '"'), line, closing.end()
            runs_on = self._multiline and inside.end() == len(line)
            if not runs_on or size > limits.MAX_ROW_CHARACTERS:
                break
            if not (self._lines or self._read_block()):
                break
            line, start = self._lines.popleft(), 0
            taken.append(line)
        self._lines.extendleft(reversed(taken))
        if runs_on or taken:
            self.unclosed_quote_line = self.unclosed_quote_line or opening_line
        return None
