"""Naming a table's columns and choosing the wanted ones."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wildtext.common.tables.grid import Row, Unreadable

_NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/ -]*\s*")
_CODE = re.compile(r"\S*[\d@/]\S*")
_LISTED_COLUMNS = 30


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


def fold(name: str) -> str:
    """A header without the differences that people do not mean: case, spacing, `_` and `-`."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name[:200])).casefold()


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell[:40]))


def count_named(row: Row, wanted: Sequence[Column]) -> int:
    """How many of the wanted columns this row would name, were it the header."""
    cells = {fold(cell) for cell in row if not is_number(cell)} - {""}
    return sum(
        not cells.isdisjoint(map(fold, [column.name] if column.name else column.usual))
        for column in wanted
    )


def unique_names(header: Iterable[str]) -> list[str]:
    names = [
        name.strip().strip("\ufeff") or f"column_{number}" for number, name in enumerate(header, 1)
    ]
    taken = set(names)
    copies: dict[str, int] = {}
    for index, name in enumerate(names):
        copies[name] = copies.get(name, 0) + 1
        if copies[name] > 1:
            while (renamed := f"{name}_{copies[name]}") in taken:
                copies[name] += 1
            taken.add(renamed)
            names[index] = renamed
    return names


def locate(
    wanted: Sequence[Column], names: list[str], sample: list[Row], has_header: bool
) -> dict[str, int]:
    """The position of each wanted column. A guess never takes a column that another has."""
    found = {c.role: index for c in wanted if (index := _by_name(c, names)) is not None}
    for column in wanted:
        if column.role not in found and column.guess and column.name is None:
            free = [index for index in range(len(names)) if index not in found.values()]
            if (index := _guess(column, names, sample, free)) is not None:
                found[column.role] = index
        if column.role not in found and (column.required or column.name is not None):
            raise Unreadable(_not_found(column, names, sample, has_header))
    return {column.role: found[column.role] for column in wanted if column.role in found}


def _by_name(column: Column, names: list[str]) -> int | None:
    if column.name in names:
        return names.index(column.name)
    folded = [fold(name) for name in names]
    for name in column.usual if column.name is None else [column.name]:
        if fold(name) in folded:
            return folded.index(fold(name))
    if column.name and re.fullmatch("[0-9]{1,5}", column.name):
        return int(column.name) - 1 if 1 <= int(column.name) <= len(names) else None
    return None


def _guess(column: Column, names: list[str], sample: list[Row], free: list[int]) -> int | None:
    if len(names) == 1:
        return free[0] if free else None
    cells = {index: [row[index].strip() for row in sample if row[index].strip()] for index in free}
    words = [index for index in free if _holds_words(cells[index])]
    phrases = [i for i in words if sum(" " in cell for cell in cells[i]) >= len(cells[i]) / 2]
    texts = phrases or words
    for usual in column.usual:
        if alike := [index for index in texts if fold(usual) in fold(names[index])]:
            return alike[0] if len(alike) == 1 else None
    longest = max(texts, key=lambda index: sum(map(len, cells[index])), default=None)
    # A column called "name" may as well hold people, so it must also be the longest.
    if longest is not None and (len(texts) == 1 or fold(names[longest]) == "name"):
        return longest
    return None


def _holds_words(cells: list[str]) -> bool:
    codes = sum(is_number(cell) or bool(_CODE.fullmatch(cell[:200])) for cell in cells)
    return codes < len(cells) / 2


def _not_found(column: Column, names: list[str], sample: list[Row], has_header: bool) -> str:
    if column.name is not None:
        problem = f"there is no column {column.name!r}"
    elif column.option:
        problem = f"choose the {column.role} column with {column.option}"
    else:
        problem = f"the {column.role} column needs a header such as {', '.join(column.usual[:4])}"
    if has_header or not sample:
        listed = [repr(name[:60]) for name in names]
    else:
        problem += "; no header was found (see --header), so columns go by number"
        listed = [f"{number} ({cell[:30]!r})" for number, cell in enumerate(sample[0], 1)]
    more = ", ..." if len(listed) > _LISTED_COLUMNS else ""
    return f"{problem}; the columns are {', '.join(listed[:_LISTED_COLUMNS])}{more}"
