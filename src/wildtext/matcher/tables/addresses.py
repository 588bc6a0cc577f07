"""The addresses in a row of a table, and one answer for the row from theirs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from wildtext.common.tables import Table
from wildtext.common.tables.writer import output_columns
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.results import Match, Result
from wildtext.matcher.tables.columns import ADDED_COLUMNS

# A string, its city and its country; the last two may be empty.
Address = tuple[str, str, str]


@dataclass(frozen=True)
class AddressColumns:
    """Where a table's rows hold their addresses, and the separator of several in a cell."""

    texts: tuple[int, ...]
    city: int | None = None
    country: int | None = None
    split: str | None = None

    @classmethod
    def of(cls, table: Table, split: str | None = None) -> Self:
        """For a table that was opened with `wanted_columns`."""
        at = table.position
        texts = dict.fromkeys(index for role, index in at.items() if role.startswith("text"))
        return cls(tuple(texts), at.get("city"), at.get("country"), split)

    def moved(self, old: Sequence[str], new: Sequence[str]) -> Self | None:
        """The same columns in an output whose header is `new`, if it has them all."""
        names = output_columns(old, ADDED_COLUMNS)
        used = [index for index in (*self.texts, self.city, self.country) if index is not None]
        if any(names[index] not in new for index in used):
            return None
        at: dict[Any, int] = {index: new.index(names[index]) for index in used}
        texts = tuple(at[index] for index in self.texts)
        return replace(self, texts=texts, city=at.get(self.city), country=at.get(self.country))

    @property
    def are_one_address(self) -> bool:
        return len(self.texts) == 1 and not self.split

    def address(self, row: Sequence[str]) -> Address:
        """The row's address, if the columns `are_one_address`."""
        return row[self.texts[0]], *self._place(row)

    def addresses(self, row: Sequence[str]) -> list[Address]:
        city, country = self._place(row)
        texts = [row[column] for column in self.texts]
        if self.split:
            texts = [piece.strip() for text in texts for piece in text.split(self.split)]
        return [(text, city, country) for text in texts]

    def text(self, row: Sequence[str]) -> str:
        """The row's addresses as one string."""
        if len(self.texts) == 1:
            return row[self.texts[0]]
        return _joined(row[column] for column in self.texts)

    def text_with_place(self, row: Sequence[str]) -> str:
        """What a correction of this row alone names, since namesakes differ only in place."""
        return _joined([self.text(row), *self._place(row)])

    def _place(self, row: Sequence[str]) -> tuple[str, str]:
        return (
            "" if self.city is None else row[self.city],
            "" if self.country is None else row[self.country],
        )


def match_addresses(matcher: Matcher, addresses: Sequence[Address], **options: Any) -> list[Result]:
    texts, cities, countries = ([address[part] for address in addresses] for part in range(3))
    return matcher.match(texts, cities=cities, countries=countries, **options)


def merged(text: str, results: Sequence[Result]) -> Result:
    """Every institution that any of a row's addresses names, once, at its highest confidence."""
    if len(results) == 1 and results[0].text == text:
        return results[0]
    matches = _surest_first(match for result in results for match in result.matches)
    runners_up = _surest_first(match for result in results for match in result.candidates)
    # An address that could not be read must not hide behind one that matched.
    order = ("too_long", "matched", "none", "empty")
    return Result(
        text,
        min((result.status for result in results), key=order.index),
        tuple(matches.values()),
        tuple(match for id, match in runners_up.items() if id not in matches),
    )


def _surest_first(matches: Iterable[Match]) -> dict[str, Match]:
    by_id: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: -match.confidence):
        by_id.setdefault(match.id, match)
    return by_id


def _joined(cells: Iterable[str]) -> str:
    return "; ".join(cell for cell in cells if cell.strip())
