"""The cell in which `match` and `papers` record their own answer, so that edits to it are known.

It reads `matched text=1c291ca3 confidence=0.98 ids=A|B row=A top=C`. It starts with a word, so no
spreadsheet turns it into a number or a date, and it needs no other row, so the table can be sorted
and cut.
"""

import re
import zlib
from functools import lru_cache
from typing import NamedTuple, Self
from urllib.parse import unquote

from wildtext.common.tables.sinks import defuse
from wildtext.matcher.text.inputs import correction_key
from wildtext.registry.ids import canonical_id

ANSWER_COLUMN = "wildtext_answer"

# Who chose an id or a top.
MATCHED = "matched"
ASSERTED = "asserted"  # the paper's publisher
CORRECTED = "corrected"  # a person, in a file that was given as an option
EDITED = "edited"  # a person, in this very table, which is the only copy of their choice
BY_A_PERSON = (CORRECTED, EDITED)

_RESERVED = re.compile(r"[\s|%]")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,](\d+))?([eE][-+]?\d{1,3})?")


class Answer(NamedTuple):
    source: str
    checksum: str  # of the row's text
    confidence: float | None
    ids: tuple[str, ...]  # every institution of the text
    row_ids: tuple[str, ...]  # those in this row: `papers` writes a row for each
    top: str = ""
    top_source: str = MATCHED

    def __str__(self) -> str:
        cell = f"{self.source} text={self.checksum}"
        if self.ids:
            cell += f" confidence={self.confidence} ids={_joined(self.ids)}"
        if self.row_ids != self.ids:
            cell += f" row={_joined(self.row_ids)}"
        if self.top and (self.top,) != self.row_ids:
            cell += f" top={_joined((self.top,))}"
        return cell if self.top_source == MATCHED else f"{cell} top_source={self.top_source}"

    @classmethod
    @lru_cache(maxsize=65_536)
    def parse(cls, cell: str) -> Self | None:
        """None for an empty cell, or one that wildtext did not write."""
        try:
            source, *pairs = cell.split()
            fields = dict(pair.split("=", 1) for pair in pairs)
            ids = _split(fields.get("ids", ""))
            row_ids = _split(fields["row"]) if "row" in fields else ids
            confidence = float(fields["confidence"]) if ids else None
            top = unquote(fields.get("top", "")) or next(iter(row_ids), "")
            top_source = fields.get("top_source", MATCHED)
            return cls(source, fields["text"], confidence, ids, row_ids, top, top_source)
        except (KeyError, ValueError):
            return None


@lru_cache(maxsize=1024)  # a paper's rows repeat its addresses
def checksum(text: str) -> str:
    """Equal for texts that differ only as a spreadsheet or its autocorrection makes them."""
    key = correction_key(text).lstrip("'")
    return format(zlib.crc32(key.encode(errors="replace")), "08x")


def holds_ids(cell: str, ids: tuple[str, ...]) -> bool:
    """Whether a cell still holds the ids that were written there, perhaps reformatted."""
    if cell == "|".join(ids):
        return True
    written = [part.strip() for part in cell.split("|") if part.strip()]
    return len(written) == len(ids) and all(any(_is_id(w, id) for w in written) for id in ids)


def _is_id(written: str, id: str) -> bool:
    if id in (written, canonical_id(written)) or written in (defuse(id), id.strip()):
        return True
    # A spreadsheet saves the id 007 as 7, and 123456789012 as 1.23457E+11.
    number = _NUMBER.fullmatch(written)
    if not (number and _NUMBER.fullmatch(id)):
        return written in ("TRUE", "FALSE") and written == id.upper()
    shown, exact = (float(text.replace(",", ".")) for text in (written, id))
    digits = len(number[1] or "") if number[2] else 14
    return shown == float(f"{exact:.{digits}e}")


@lru_cache(maxsize=65_536)
def _joined(ids: tuple[str, ...]) -> str:
    return "|".join([_RESERVED.sub(_percent_encoded, id) for id in ids])


def _percent_encoded(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode())


def _split(field: str) -> tuple[str, ...]:
    return tuple(unquote(id) for id in field.split("|") if id)
