"""From a person's decisions to the file that their shop imports."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, check_output
from wildtext.common.tables.reader import extension
from wildtext.common.tables.sinks import SINKS
from wildtext.products.catalogue.labels import is_placeholder, lineage
from wildtext.products.catalogue.reading import Choices, Reading, recognise
from wildtext.products.review.decisions import Decision, Found, Subjects, read_decisions
from wildtext.products.review.outcome import Applied
from wildtext.products.shops.files import ShopFile, open_shop_file
from wildtext.products.shops.importer import Paths
from wildtext.products.shops.moves import Mover
from wildtext.products.shops.writing import write_sheet, write_whole

_STALE = (
    "Better, run this again without --whole: the full copy would set the stock, prices and all "
    "else of every product back to the day of the export."
)


def apply_decisions(
    source: Path | str,
    decisions: Path,
    out: Path,
    whole: bool = False,
    allowed: Sequence[str] = (),
    **layout: Any,
) -> Applied:
    """`allowed` are categories that the shop accepts. `layout` is `open_table`'s."""
    check_output(out, None if extension(out.name) in SINKS else "csv", [source, decisions])
    made = read_decisions(decisions)
    audits = [Choices.parse(options) for options in dict.fromkeys(m.read_with for m in made[::-1])]
    with open_shop_file(source, _wanted(audits), rewritable=True, **layout) as file:
        reading, subjects = _as_audited(file, audits or [Choices()], made)
        changes, moves = _Changes(reading, allowed, whole), [one for one in made if one.moves]
        for found in subjects.latest(made):
            if found.decision.moves:
                changes.take(found)
        changes.write(out)
    return replace(changes.applied, foreign=len(moves) - len(subjects.own(moves)))


class _Changes:
    def __init__(self, reading: Reading, allowed: Sequence[str], whole: bool) -> None:
        self._reading, self._whole, sheet = reading, whole, reading.file.sheet
        self._importer = reading.layout.importer(sheet, reading.category)
        self._cells, self._split = sheet.cells(reading.category), cache(reading.notation.split)
        spellings = {name: reading.notation.write(name) for name in allowed} | reading.spellings()
        self._mover = Mover(reading.notation, spellings)
        self._known = {n for path in spellings if not is_placeholder(path) for n in lineage(path)}
        self._paths: Paths = {}
        self.applied = Applied()

    def take(self, found: Found) -> None:
        made, mover, applied = found.decision, self._mover, self.applied
        old, new = mover.category(made.judged_label), mover.category(made.new_label)
        rows = {row: self._paths.get(row, self._split(self._cells[row])) for row in found.rows}
        stays = self._importer.only_adds() and not is_placeholder(old)
        if mover.is_moved(rows, old, new):
            applied.done_before.append(made)
        elif not found.unchanged and stays and mover.is_in(rows, new) and mover.is_in(rows, old):
            applied.by_hand.append((made, "it is now in both categories"))
        elif not found.unchanged:
            reason = "its categories have changed" if rows else "it is gone, or has changed"
            applied.left_alone.append((made, reason))
        elif old and not mover.is_in(rows, old):
            applied.left_alone.append((made, "it is not in that category"))
        elif reason := self._refusal(new):
            applied.refused.append((made, reason))
        else:
            moved = mover.move(rows, self._bearers(found.rows), old, new)
            if reason := self._importer.obstacle(list(moved)):
                applied.by_hand.append((made, reason))
            elif stays:
                applied.added.append((made, self._dropped(rows, moved)))
            else:
                applied.moved.append(made)
            if self._whole or not reason:
                self._paths |= moved

    def write(self, out: Path) -> None:
        reading, applied = self._reading, self.applied
        paths = {r: new for r, new in self._paths.items() if new != self._split(self._cells[r])}
        extract = self._importer.import_file(paths)
        steps = self._importer.steps()
        if extract is None or self._whole:
            write_whole(reading.file, reading.category, paths, reading.notation, out)
        else:
            write_sheet(extract, out, self._importer.separator)
        if applied.moved or applied.added:
            applied.steps = [_STALE, *steps] if extract and self._whole else steps

    def _refusal(self, category: str) -> str:
        if not category or (category.startswith("=") and category not in self._known):
            return "this is no name of a category"
        listed = self._reading.notation.categories(category)
        is_known = self._mover.is_known
        if len(listed) > 1 and all(map(is_known, listed)) and not is_known(category):
            return "this is a list of categories, and a decision takes one"
        return self._importer.refusal(category, self._known)

    def _dropped(self, before: Paths, after: Paths) -> list[str]:
        gone = (path for row, new in after.items() for path in before[row] if path not in new)
        return list(dict.fromkeys(map(self._reading.notation.read, gone)))

    def _bearers(self, rows: Sequence[int]) -> list[int]:
        """The rows on which this shop writes a product's categories."""
        layout = self._reading.layout
        return [r for r in rows if r not in layout.variants or r in layout.repeating] or list(rows)


def _wanted(audits: list[Choices]) -> list[Column]:
    """The usual columns, which may also have any header that an audit has named."""
    named = [column for choices in audits for column in choices.columns() if column.name]
    return [
        replace(one, usual=[*(c.name or "" for c in named if c.role == one.role), *one.usual])
        for one in Choices().columns()
    ]


def _as_audited(
    file: ShopFile, audits: list[Choices], decisions: list[Decision]
) -> tuple[Reading, Subjects]:
    """The file, read with the columns of the latest audit that was of its products."""
    first = None
    for choices in audits:
        if located := choices.located_in(file):
            reading = recognise(located, choices)
            subjects = Subjects(reading.export())
            if any(found.rows for found in subjects.find(decisions)):
                return reading, subjects
            first = first or (reading, subjects)
    if first is None:
        raise WildtextError(f"{file.name} lacks the audited columns ({decisions[-1].read_with})")
    return first
