"""What a shop's importer needs in order to change a category, and what it cannot do."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from wildtext.products.shops.sheet import Sheet

# The category paths of some rows, as the shop writes them.
Paths = dict[int, list[str]]


@dataclass(frozen=True)
class Importer:
    """Of `column` in this sheet. The base class takes any value, and the whole file."""

    sheet: Sheet
    column: int

    separator = ","

    def steps(self) -> list[str]:
        return []

    def refusal(self, category: str, known: Collection[str]) -> str:
        """Why the shop would ignore or misread this category. `known` are those that it has."""
        return ""

    def obstacle(self, rows: Sequence[int]) -> str:
        """Why no file can move the product on these rows."""
        return ""

    def only_adds(self) -> bool:
        """Whether an imported product also stays in its old categories."""
        return False

    def import_file(self, moved: Paths) -> Sheet | None:
        """The moved rows, with the columns that the importer needs. None if it needs them all."""
        return None

    def _extract(self, cells: dict[int, str], columns: Sequence[int]) -> Sheet:
        """These rows and columns as they were exported, and a last column with the new cells."""
        columns = [at for at in columns if at != self.column]
        header = [self.sheet.columns[at] for at in (*columns, self.column)]
        rows = self.sheet.rows
        return Sheet(header, [[*(rows[r][at] for at in columns), cells[r]] for r in sorted(cells)])

    def _lacks_id(self, rows: Sequence[int], *columns: int | None) -> str:
        """The obstacle for a row that has none of the ids in these columns."""
        cells = self.sheet.rows
        found = (any(cells[row][at].strip() for at in columns if at is not None) for row in rows)
        return "" if all(found) else "the export gives it no id, by which an import could find it"


def splits_at(marks: str, category: str) -> str:
    """The refusal of an importer that has no way to escape these separators."""
    mark = next((mark for mark in marks if mark in category), None)
    return f"the import would split this name at {mark!r}" if mark else ""


def outside_taxonomy(owner: str, category: str, known: Collection[str]) -> str:
    """The refusal of a column that takes a standard taxonomy alone."""
    reason = f"this column takes only {owner}'s own categories, and the export does not show this"
    return "" if category in known else f"{reason} to be one (give {owner}'s list to --categories)"
