"""Which row is the header, if any."""

import re
from collections.abc import Sequence
from statistics import median_high

from wildtext.common.tables.columns import Column, count_named, is_number
from wildtext.common.tables.grid import Row, is_blank

MAX_TITLE_ROWS = 30

# A cell made of these words alone is a column's name, not a value.
_HEADER_WORDS = re.compile(
    r"(?:(?:address|aff|affil|affiliation|author|categorie|category|city|class|code|column|count"
    r"|country|date|description|doi|email|id|index|input|institution|item|key|label|name|note"
    r"|number|org|organi[sz]ation|original|price|product|query|raw|ror|row|sku|source|string|text"
    r"|title|type|url|value|year)s?[\s_.-]*){1,4}\d?",
    re.IGNORECASE,
)


def has_header_word(row: Row) -> bool:
    return any(_HEADER_WORDS.fullmatch(cell.strip()[:80]) for cell in row)


def find_header(
    rows: list[Row], wanted: Sequence[Column], plain_list: bool, certain: bool
) -> int | None:
    """The header's index among the first rows. Those above it are titles.

    When in doubt there is none: a header read as data shows in the output, while data read as a
    header is lost. With `certain`, the user has said that there is one.
    """
    filled = [index for index, row in enumerate(rows) if not is_blank(row)]
    if not filled:
        return None
    width = median_high(_filled_cells(rows[index]) for index in filled)
    candidates = filled[: 1 if plain_list else MAX_TITLE_ROWS]
    named = [
        index
        for index in candidates
        if count_named(rows[index], wanted)
        and not _is_title(rows[index], width)
        and not _is_numbered_data(rows[index], wanted)
        and _only_titles_above(rows, index)
    ]
    if named:
        return max(named, key=lambda i: (count_named(rows[i], wanted), _filled_cells(rows[i])))
    first = next((i for i in candidates if not _is_title(rows[i], width)), filled[0])
    below = [rows[index] for index in filled if index > first]
    return first if certain or _stands_out(rows[first], below) else None


def _filled_cells(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_title(row: Row, width: int) -> bool:
    if row[0].startswith("#") and width > 1 and len(row) < width:
        return True
    return _filled_cells(row) <= width / 2 and not (len(row) == width == 2 and not row[0])


def _is_numbered_data(row: Row, wanted: Sequence[Column]) -> bool:
    named_by_user = count_named(row, [column for column in wanted if column.name])
    return is_number(row[0]) and not (named_by_user or has_header_word(row))


def _only_titles_above(rows: list[Row], index: int) -> bool:
    """Tell a header below titles from a data row that happens to hold a word like "company"."""
    header = rows[index]
    above = [row for row in rows[:index] if not is_blank(row)]
    if all(_filled_cells(row) < _filled_cells(header) for row in above):
        return True
    below = [row for row in rows[index + 1 :] if not is_blank(row)]
    return _stands_out(header, below) and (len(above) <= 3 or is_blank(rows[index - 1]))


def _stands_out(row: Row, below: list[Row]) -> bool:
    """Whether more of the row's cells differ in kind from their column than resemble it."""
    below = [other for other in below[:100] if other != row]
    votes = 0
    for index, cell in enumerate(row):
        column = [other[index] for other in below if index < len(other) and other[index]]
        if not cell.strip():
            continue
        if cell in column or len(cell) > 80 or (is_number(cell) and index == 0):
            votes -= 2
        elif has_header_word([cell]):
            votes += 2
        elif len(row) > 1 and column and sum(map(_is_code, column)) >= 0.8 * len(column):
            votes += -1 if _is_code(cell) else 1
    return votes > 0


def _is_code(cell: str) -> bool:
    return is_number(cell) or (" " not in cell.strip() and any(map(str.isdigit, cell[:200])))
