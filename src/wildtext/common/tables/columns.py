"""Which row is the header, and which columns are the wanted ones."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median_high

from wildtext.common.tables.grid import Row, is_blank, is_code, is_number
from wildtext.common.tables.limits import MAX_TITLE_ROWS

# A cell made of these words alone is a column's name, not a value.
is_header_word = re.compile(
    r"\s*(?:(?:address|aff|affil|affiliation|author|categorie|category|city|class|code|column|count"
    r"|country|date|description|doi|email|id|index|input|institution|item|key|label|name|note"
    r"|number|org|organi[sz]ation|original|price|product|query|raw|ror|row|sku|source|string|text"
    r"|title|type|url|value|year|nr|jahr|preis|nom|année|prix|nombre|año|precio)s?[\s_.-]*){1,4}\d?",
    re.IGNORECASE,
).fullmatch


@dataclass(frozen=True)
class Column:
    """A column that the caller wants, under the key `role`.

    `name` is the user's choice: a header, or a position from 1. Without one, the first of the
    `usual` headers is taken, or with `guess` the one column that plainly holds the text.
    `option` is the flag that an error should point to.
    """

    role: str
    name: str | None = None
    usual: Sequence[str] = ()
    required: bool = True
    option: str | None = None
    guess: bool = False

    @property
    def headers(self) -> list[str]:
        return [fold(name) for name in ([self.name] if self.name else self.usual)]


def fold(name: str) -> str:
    """A header without the differences that people do not mean: case, spacing, `_` and `-`."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name[:200])).casefold()


def count_named(row: Row, wanted: Sequence[Column]) -> int:
    """How many of the wanted columns this row would name, were it the header."""
    cells = {fold(cell) for cell in row if not is_number(cell)} - {""}
    return sum(not cells.isdisjoint(column.headers) for column in wanted)


def unique_names(header: Iterable[str]) -> list[str]:
    names = [name.strip().strip("\ufeff") or f"column_{n}" for n, name in enumerate(header, 1)]
    taken, copies = set(names), Counter[str]()
    for index, name in enumerate(names):
        copies[name] += 1
        while copies[name] > 1 and names[index] in taken:
            names[index] = f"{name}_{copies[name]}"
            copies[name] += names[index] in taken
        taken.add(names[index])
    return names


def find_header(rows: list[Row], wanted: Sequence[Column], certain: bool) -> int | None:
    """The header's index among the first rows. Those above it are titles.

    When in doubt there is none: a header read as data shows in the output, while data read as a
    header is lost. With `certain`, the user has said that there is one.
    """
    filled = {i: n for i, row in enumerate(rows) if (n := sum(bool(c.strip()) for c in row))}
    if not filled:
        return None
    top, width = list(filled)[: MAX_TITLE_ROWS + 1], median_high(list(filled.values())[-200:])

    def is_title(i: int) -> bool:
        is_comment = rows[i][0].startswith("#") and len(rows[i]) < width
        return is_comment or (filled[i] + (not rows[i][0] and width == 2) <= width / 2)

    def names_columns(i: int) -> bool:
        # A data row may happen to hold a word like "company".
        above = top[: top.index(i)]
        if all(filled[j] < filled[i] for j in above):
            by_user = count_named(rows[i], [column for column in wanted if column.name])
            return bool(by_user or not is_number(rows[i][0])) or _stands_out(rows[i:])
        return _stands_out(rows[i:]) and (len(above) <= 3 or is_blank(rows[i - 1]))

    named = {i: n for i in top if (n := count_named(rows[i], wanted)) and names_columns(i)}
    if headers := [i for i in named if filled[i] > 1 or not is_title(i)]:
        return max(headers, key=lambda i: (named[i], filled[i]))
    first = next((i for i in top if not is_title(i)), top[0])
    return first if certain or _stands_out(rows[first:]) else None


def _stands_out(rows: list[Row]) -> bool:
    """Whether the first row has words for columns, where the rows below it have values."""
    first, below = rows[0], [row for row in rows[1:100] if row != rows[0]]
    votes = 0
    for index, cell in enumerate(first):
        column = [row[index] for row in below if index < len(row) and row[index].strip()]
        if cell in column or len(cell) > 80 or (is_number(cell) and index == 0):
            votes -= 2
        elif is_header_word(cell):
            votes += 2 if index == 0 or holds_codes(column) else 1
        elif " " in cell.strip() or (is_code(cell) and holds_codes(column)):
            votes -= 1
    return votes > 0


def holds_codes(cells: Iterable[str]) -> bool:
    codes = [is_code(cell) for cell in cells if cell.strip()]
    return sum(codes) >= len(codes) / 2 > 0


def locate(wanted: Sequence[Column], names: list[str], sample: list[Row]) -> dict[str, int]:
    """The position of each wanted column that is there. A guess never takes another's column."""
    found = {c.role: index for c in wanted if (index := _by_name(c, names)) is not None}
    for column in wanted:
        if column.role not in found and column.guess and column.name is None:
            free = [index for index in range(len(names)) if index not in found.values()]
            if len(likely := free if len(names) == 1 else _guess(column, names, sample, free)) == 1:
                found[column.role] = likely[0]
    return {column.role: found[column.role] for column in wanted if column.role in found}


def _by_name(column: Column, names: list[str]) -> int | None:
    if column.name in names:
        return names.index(column.name)
    folded, numbers = list(map(fold, names)), [str(n + 1) for n in range(len(names))]
    by_number = numbers.index(column.name) if column.name in numbers else None
    return next((folded.index(name) for name in column.headers if name in folded), by_number)


def _guess(column: Column, names: list[str], sample: list[Row], free: list[int]) -> list[int]:
    cells = {index: [row[index].strip() for row in sample if row[index].strip()] for index in free}
    words = [index for index in free if cells[index] and not holds_codes(cells[index])]
    texts = [i for i in words if sum(" " in c for c in cells[i]) >= len(cells[i]) / 2] or words
    for usual in column.headers:
        if alike := [index for index in texts if usual in fold(names[index])]:
            return alike
    # A column called "name" may as well hold people, so it must also be the longest.
    longest = sorted(texts, key=lambda index: -sum(map(len, cells[index])))[:1]
    return [index for index in longest if fold(names[index]) == "name"] or texts


def not_found(column: Column, names: list[str], first_row: Row | None) -> str:
    """Why a column is missing. `first_row` is given for a table that has no header."""
    if column.name is not None:
        problem = f"there is no column {column.name!r}"
    elif column.option:
        problem = f"choose the {column.role} column with {column.option}"
    else:
        problem = f"the {column.role} column needs a header such as {', '.join(column.usual[:4])}"
    listed = [repr(name[:60]) for name in names]
    if first_row:
        problem += "; no header was found (see --header), so columns go by number"
        listed = [f"{number} ({cell[:30]!r})" for number, cell in enumerate(first_row, 1)]
    return f"{problem}; the columns are {', '.join(listed[:30])}{', ...' * (len(listed) > 30)}"
