"""Put a person's decisions into the shop's own file."""

import gzip
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from wildtext.common.errors import WildtextError
from wildtext.common.storage import replacing_file
from wildtext.common.tables import Column, Table, check_output, table_writer
from wildtext.common.tables.reader import extension
from wildtext.common.tables.sinks import SINKS
from wildtext.products.catalogue.reading import Choices, Reading, recognise
from wildtext.products.review.decisions import Decision, Found, Subjects, read_decisions
from wildtext.products.shops.feeds import Feed
from wildtext.products.shops.files import ShopFile, open_shop_file, spliced
from wildtext.products.shops.moves import Mover

_OTHER_FORMATS = ("xlsx", "json", "jsonl", "ndjson", "parquet")


@dataclass(frozen=True)
class Applied:
    column: str
    cells: int
    products: int
    # Decisions that the file already agrees with.
    done_before: int
    # Those whose product is not in the file, or has since been filed elsewhere.
    left_out: list[Decision]


def apply_decisions(source: Path | str, decisions: Path, out: Path, **layout: Any) -> Applied:
    """Write `source` to `out`, with the accepted categories. `layout` is `open_table`'s."""
    any_text = None if extension(out.name) in SINKS else "csv"
    check_output(out, any_text, [source, decisions])
    made = read_decisions(decisions)
    audits = [Choices.parse(options) for options in dict.fromkeys(m.read_with for m in made[::-1])]
    with open_shop_file(source, _wanted(audits), rewritable=True, **layout) as file:
        reading, found = _as_audited(file, audits or [Choices()], made)
        paths, applied = _changes(reading, [one for one in found if one.decision.moves])
        _write(file, reading, paths, out)
    return applied


def _wanted(audits: list[Choices]) -> list[Column]:
    """The usual columns, which may also have any header that an audit has named."""
    named = [column for choices in audits for column in choices.columns() if column.name]
    return [
        replace(one, usual=[*(c.name or "" for c in named if c.role == one.role), *one.usual])
        for one in Choices().columns()
    ]


def _as_audited(
    file: ShopFile, audits: list[Choices], decisions: list[Decision]
) -> tuple[Reading, list[Found]]:
    """The file with the columns of the latest audit that was of its products."""
    first = None
    for choices in audits:
        if located := choices.located_in(file):
            reading = recognise(located, choices)
            found = Subjects(reading.export()).latest(decisions)
            if any(one.rows for one in found):
                return reading, found
            first = first or (reading, found)
    if first is None:
        raise WildtextError(f"{file.name} lacks the audited columns ({decisions[-1].read_with})")
    return first


def _changes(reading: Reading, moves: list[Found]) -> tuple[dict[int, list[str]], Applied]:
    """The new paths of each row that changes."""
    layout, cells = reading.layout, reading.file.sheet.cells(reading.category)
    mover, split = Mover(reading.notation, reading.spellings()), cache(reading.notation.split)
    paths: dict[int, list[str]] = {}
    moved, done_before, left_out = set(), 0, []
    for found in moves:
        old, new = map(mover.category, (found.decision.judged_label, found.decision.new_label))
        own = {row: paths.get(row, split(cells[row])) for row in found.rows}
        if mover.is_moved(own, old, new):
            done_before += 1
        elif found.unchanged:
            bearers = [row for row in own if row not in layout.variants or row in layout.repeating]
            paths |= mover.move(own, bearers or list(own), old, new)
            moved.add(found.rows[0])
        else:
            left_out.append(found.decision)
    paths = {row: new for row, new in paths.items() if new != split(cells[row])}
    column = reading.file.sheet.columns[reading.category]
    return paths, Applied(column, len(paths), len(moved), done_before, left_out)


def _write(file: ShopFile, reading: Reading, paths: dict[int, list[str]], out: Path) -> None:
    origin, column = file.origin, reading.category
    cells = {row: reading.notation.join(new) for row, new in paths.items()}
    as_text = extension(out.name) not in _OTHER_FORMATS
    if as_text and isinstance(origin, Feed):
        content = origin.rewritten(file.sheet.columns[column], paths)
    elif as_text and isinstance(origin, Table) and origin.format == "delimited":
        content = spliced(file, origin, column, cells)
    else:
        with table_writer(out, file.sheet.columns) as write:
            for row, cell in cells.items():
                file.sheet.rows[row][column] = cell
            write(file.sheet.rows)
        return
    if out.is_char_device() or out.is_fifo():
        out.write_bytes(content)
        return
    with replacing_file(out) as draft:
        draft.write_bytes(gzip.compress(content, mtime=0) if out.suffix == ".gz" else content)
