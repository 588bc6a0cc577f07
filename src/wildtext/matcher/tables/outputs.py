"""The rows of a table that `match` or `papers` wrote, each compared with its recorded answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from wildtext.common.tables import Table
from wildtext.common.tables.columns import fold
from wildtext.matcher.tables.addresses import Address, AddressColumns
from wildtext.matcher.tables.answers import ANSWER_COLUMN, BY_A_PERSON, Answer, checksum, holds_ids
from wildtext.matcher.tables.columns import ADDED_COLUMNS

_READ = (*ADDED_COLUMNS, "paper", "author_position", "top_id", "top_name")
_IN_EVERY_RELEASE = {"status", "match_id", "match_name", "match_confidence"}


@dataclass(slots=True)
class OutputRow:
    line: int
    text: str  # with the row's city and country, if the table has columns for them
    addresses: Sequence[Address]
    cells: Mapping[str, str]
    answer: Answer | None
    has_new_ids: bool = False  # or the same ids, confirmed
    has_new_top: bool = False

    @classmethod
    def of(
        cls, line: int, text: str, addresses: Sequence[Address], cells: Mapping[str, str]
    ) -> Self:
        answer = Answer.parse(cells.get(ANSWER_COLUMN, ""))
        row = cls(line, text, addresses, cells, answer)
        if answer is not None:
            is_same = holds_ids(cells["match_id"], answer.row_ids)
            confidence = cells.get("confidence", cells.get("match_confidence", ""))
            row.has_new_ids = not is_same or _is_confirmation(confidence, answer)
            top = cells.get("top_id", answer.top).strip()
            # An emptied top means "by itself", except beside a new id: there it is tidying up.
            is_tidied = not top and (not is_same or (answer.top,) == answer.row_ids)
            row.has_new_top = not (is_tidied or holds_ids(top, (answer.top,) * bool(answer.top)))
        return row

    @property
    def authorship(self) -> int:
        """Equal for the rows over which `papers` spreads one address of one author."""
        if "paper" not in self.cells or "author_position" not in self.cells:
            return self.line
        return hash((self.cells["paper"], self.cells["author_position"], self.text))


def output_columns_in(header: Sequence[str]) -> dict[str, int]:
    """Where the columns that wildtext writes are; none if the table is not one of its outputs."""
    names = {fold(name): name for name in _READ}
    found = {names[fold(name)]: at for at, name in enumerate(header) if fold(name) in names}
    is_output = found.keys() >= _IN_EVERY_RELEASE or found.keys() >= {"match_id", ANSWER_COLUMN}
    if "confidence" in found and "match_evidence" in found:
        # `match` keeps its input's columns, whatever they are called.
        found = {name: at for name, at in found.items() if name in ADDED_COLUMNS}
    return found if is_output else {}


def output_rows(table: Table, columns: AddressColumns) -> Iterator[tuple[OutputRow, str]]:
    """Each row that has a text, and the checksum of that text."""
    positions = output_columns_in(table.columns).items()
    for line, row in table.numbered():
        if (text := columns.text(row)).strip():
            cells = {name: row[at] for name, at in positions}
            with_place = columns.text_with_place(row)
            yield OutputRow.of(line, with_place, columns.addresses(row), cells), checksum(text)


def is_one(cell: str) -> bool:
    whole, _, decimals = cell.strip().replace(",", ".").partition(".")
    return whole == "1" and not decimals.strip("0")


def _is_confirmation(confidence: str, answer: Answer) -> bool:
    """Whether a person set the confidence to 1, to keep the row as it stands."""
    if answer.source in BY_A_PERSON or not is_one(confidence):
        return False
    # A column formatted with two decimals saves 0.998 as 1.00.
    decimals, recorded = confidence.count("0"), answer.confidence or 0.0
    return (round(recorded, decimals) if decimals > 1 else recorded) != 1
