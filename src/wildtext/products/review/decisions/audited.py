"""An audited table, read again as the export that it was made from."""

import re
from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column
from wildtext.products.catalogue.identity import is_content_id
from wildtext.products.catalogue.labels import label_key
from wildtext.products.catalogue.listings import AUDIT_COLUMNS, Export
from wildtext.products.catalogue.reading import Choices, recognise
from wildtext.products.review.decisions.decision import Decision, typed_choice
from wildtext.products.review.decisions.subjects import Subjects
from wildtext.products.shops.files import open_shop_file
from wildtext.products.shops.sheet import Sheet

_ADDED = (*AUDIT_COLUMNS, "decision", "new_label")
_NEEDED = ("product_key", "product_title", "judged_label")
# A date or a long number, as a spreadsheet rewrites them beyond repair.
_REWRITTEN = re.compile(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}(?: .*)?|\d{1,2}-\w{3}|[\d.,]+E\+\d+")


class AuditedTable:
    """Its `export` is None if the export's own columns are gone, as in a list of decisions."""

    def __init__(self, path: Path) -> None:
        wanted = [Column(name, usual=[name], required=name in _NEEDED) for name in _ADDED]
        with open_shop_file(path, wanted) as file:
            self._file = file
        cells = {role: file.sheet.cells(at) for role, at in file.position.items()}
        numbers = [int(n) if n.isdecimal() else 0 for n in cells.get("row", [])]
        # Variants follow their product in some layouts, so the export's order is restored.
        self._order = sorted(range(len(numbers)), key=numbers.__getitem__) or range(len(file.lines))
        self.cells = {role: [own[row] for row in self._order] for role, own in cells.items()}
        self.export = self._export()

    @cached_property
    def subjects(self) -> Subjects:
        if self.export is None:
            raise WildtextError(f"{self._file.name} lacks the columns that were audited")
        return Subjects(self.export, self.cells.get("row", ()))

    def decision(self, row: int, word: str, new_label: str, judged: str | None = None) -> Decision:
        """On the product of this row and, unless another is given, its judged category."""
        key, title = self.cells["product_key"][row], self.cells["product_title"][row]
        judged = self.cells["judged_label"][row] if judged is None else judged
        made = Decision(key, title, judged, word, new_label, self._cell("read_with", row))
        if self.export is None:
            return replace(made, product_fingerprint=self._cell("product_fingerprint", row))
        listings = [self.export.listings[at] for at in self.subjects.rows_of(row, judged)]
        return replace(
            made,
            product_key=listings[0].key,
            categories=" | ".join(
                dict.fromkeys(name for one in listings for name in one.categories)
            ),
            product_fingerprint=listings[0].fingerprint,
            catalogue=str(self.subjects.sample),
        )

    def typed_decisions(self) -> list[Decision]:
        """Those in its column `decision`. Blank rows are undecided."""
        if "decision" not in self.cells:
            raise WildtextError(f"{self._file.name} has no column 'decision'")
        decisions: dict[object, Decision] = {}
        for row in (row for row, word in enumerate(self.cells["decision"]) if word):
            try:
                made = self.decision(row, *typed_choice({r: c[row] for r, c in self.cells.items()}))
                if decisions.setdefault(made.subject, self._portable(made, row)).new_label != (
                    made.new_label
                ):
                    raise WildtextError(f"{made.product_title[:60]!r} is decided in two ways")
            except WildtextError as error:
                line = self._file.lines[self._order[row]]
                raise WildtextError(f"{self._file.name}, line {line}: {error}") from error
        return list(decisions.values())

    def _export(self) -> Export | None:
        file, added = self._file, set(self._file.position.values())
        last = file.position.get("row") or len(file.sheet.columns)
        kept = [at for at in range(last) if at not in added]
        # The audit renamed any of the export's columns that had the name of one of its own.
        names = [file.sheet.columns[at] for at in kept]
        names = [n.removeprefix("input_") if n[6:] in AUDIT_COLUMNS else n for n in names]
        sheet = Sheet(names, [[file.sheet.rows[row][at] for at in kept] for row in self._order])
        choices = Choices.parse(next(filter(None, self.cells.get("read_with", ())), ""))
        located = choices.located_in(replace(file, sheet=sheet, position={}))
        if located is None or choices.label is None:
            return None
        export = recognise(located, choices).export()
        if "product_fingerprint" not in self.cells:
            return export
        # A spreadsheet may have altered the cells since, so the recorded values count.
        recorded = self.cells["product_key"], self.cells["product_fingerprint"]
        listings = [
            replace(listing, key=key, fingerprint=fingerprint or listing.fingerprint)
            for listing, key, fingerprint in zip(export.listings, *recorded, strict=True)
        ]
        return replace(export, listings=listings)

    def _portable(self, made: Decision, row: int) -> Decision:
        """Migrates a decision whose fingerprint was computed from cells that may be altered.

        Without its sample of the catalogue, it may also be found by its key and its title.
        """
        if self.export is None or "product_fingerprint" in self.cells:
            return made
        if not is_content_id(made.product_key):
            return replace(made, catalogue="") if made.product_key.isdecimal() else made
        is_altered = any(_REWRITTEN.fullmatch(cell) for cell in self.export.rows[row])
        if is_altered and self._titles[label_key(made.product_title)] == 1:
            return replace(made, product_key=f"row {self._cell('row', row)}", catalogue="")
        return made

    @cached_property
    def _titles(self) -> Counter[str]:
        return Counter(map(label_key, self.cells["product_title"]))

    def _cell(self, name: str, row: int) -> str:
        return self.cells[name][row] if name in self.cells else ""
