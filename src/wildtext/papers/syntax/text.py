"""A text file as a stream of records, so that damage to one costs no other."""

import re
from collections.abc import Iterator
from typing import TextIO

from wildtext.common.errors import WildtextError
from wildtext.papers import limits

_BLOCK_CHARACTERS = 1 << 20
# Where files were joined, the next one's byte-order mark may follow the last line directly.
_NEXT_FILE = re.compile(r"(?<!\n)\ufeff(?=FN |TY  ?- |PMID|[A-Z][A-Z0-9]\t)")
_NEXT_FILE_CHARACTERS = 8
CUT_SHORT = "it is cut short, so it may lack addresses"


def split_records(text: TextIO, start: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """Each stretch from one match of `start` to the next, after where it is: "line 12".

    Every line ends in a bare newline, and one comes before the first.
    """
    rest, line, begun = "\n", 0, False
    while True:
        block = text.read(max(_BLOCK_CHARACTERS, len(rest)))
        rest += _with_newlines(block, text)
        cuts = [found.start() for found in start.finditer(rest, int(begun))]
        position = 0
        for cut in cuts if block else [*cuts, len(rest)]:
            record = rest[position:cut]
            if begun:
                yield f"line {line + record.startswith(chr(10))}", record
            line += record.count("\n")
            position, begun = cut, True
        if not block:
            return
        rest = rest[position:]
        if len(rest) > limits.MAX_RECORD_CHARACTERS:
            raise WildtextError(
                f"the record at line {line + 1} is longer than "
                f"{limits.MAX_RECORD_CHARACTERS:,} characters"
            )


def _with_newlines(block: str, text: TextIO) -> str:
    if "\ufeff" in block[-_NEXT_FILE_CHARACTERS:]:
        block += text.read(_NEXT_FILE_CHARACTERS)
    if block.endswith("\r"):
        block += text.read(2)
    if "\r" in block:
        block = block.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return _NEXT_FILE.sub("\n", block).replace("\ufeff", "") if "\ufeff" in block else block
