"""Decisions from before fingerprints, which have only a product's key, title and one category.

In a plain table that key was the row's number.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from wildtext.products.catalogue.identity import as_value
from wildtext.products.catalogue.labels import is_placeholder, is_promotion, is_within, label_key
from wildtext.products.catalogue.listings import Export
from wildtext.products.catalogue.reading import Choices
from wildtext.products.review.decisions.decision import Decision


class FormerKeys:
    """Finds such a decision's product, or none if it might be another."""

    def __init__(self, export: Export, numbers: Sequence[str]) -> None:
        self._export, self._numbers = export, numbers
        self._is_plain = not (export.shop or Choices.parse(export.read_with).group)

    def rows_of(self, decisions: Sequence[Decision]) -> dict[Decision, Sequence[int]]:
        decided: dict[tuple[str, str], set[str | None]] = defaultdict(set)
        for made in decisions:
            decided[_seen(made)].add(self._row_number(made))
        found = {}
        for made in decisions:
            namesakes = self._titled.get(label_key(made.product_title), [])
            by_id = self._by_id(made, namesakes)
            by_number = self._by_number(made, namesakes, decided[_seen(made)])
            # A number in a plain table may be an id or a row, so the two must not disagree.
            agree = not by_id or set(by_number) <= set(by_id)
            found[made] = (by_id or by_number) if agree else ()
        return found

    def _by_id(self, made: Decision, namesakes: list[int]) -> Sequence[int]:
        keys = {self._export.listings[row].key for row in namesakes}
        # A spreadsheet may have turned the id 007 into 7.
        alike = {key for key in keys if as_value(key) == as_value(made.product_key)}
        meant = keys & {made.product_key} or alike
        return self._keyed[meant.pop()] if len(meant) == 1 else ()

    def _by_number(
        self, made: Decision, namesakes: list[int], decided: set[str | None]
    ) -> Sequence[int]:
        if (number := self._row_number(made)) is None:
            return ()
        rows = [row for row in namesakes if self._number(row) == number]
        filed = {
            self._number(row)
            for row in namesakes
            if is_filed_as_judged(self._export, [row], made.judged_label)
        }
        # Rows shift, so a namesake may have taken this number, unless all are where they were.
        return rows if number not in filed or filed == decided else ()

    def _row_number(self, made: Decision) -> str | None:
        number = made.product_key.removeprefix("row ")
        is_bare = self._is_plain and not made.product_fingerprint
        return number if number.isdecimal() and (is_bare or number != made.product_key) else None

    def _number(self, row: int) -> str:
        return self._numbers[row] if self._numbers else str(row + 1)

    @cached_property
    def _titled(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, listing in enumerate(self._export.listings):
            rows[label_key(listing.title)].append(row)
        return rows

    @cached_property
    def _keyed(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, listing in enumerate(self._export.listings):
            rows[listing.key].append(row)
        return rows


def is_filed_as_judged(export: Export, rows: Sequence[int], judged: str) -> bool:
    """Whether the rows are in or under the judged category or, without one, in no category."""
    names = [name for row in rows for name in export.listings[row].categories]
    if not judged:
        return all(is_placeholder(name) or is_promotion(name) for name in names)
    return any(
        is_within(name, judged) or label_key(export.spelling.get(name, name)) == label_key(judged)
        for name in names
    )


def _seen(made: Decision) -> tuple[str, str]:
    return label_key(made.product_title), label_key(made.judged_label)
