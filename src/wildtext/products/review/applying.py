"""Put a person's decisions into the shop's own file."""

import gzip
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from wildtext.common.errors import WildtextError
from wildtext.common.storage import replacing_file
from wildtext.common.tables import Table, check_output, table_writer
from wildtext.common.tables.reader import extension
from wildtext.common.tables.sinks import SINKS
from wildtext.products.catalogue.labels import label_key
from wildtext.products.catalogue.reading import Choices, Reading, recognise, spellings
from wildtext.products.review.decisions import Decision, named_columns, read_decisions
from wildtext.products.shops.feeds import Feed
from wildtext.products.shops.files import ShopFile, open_shop_file, spliced
from wildtext.products.shops.moves import Mover

_ROLES = {"--text": "title", "--label": "category", "--group": "group"}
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
    latest_first = dict.fromkeys(one.read_with for one in reversed(made))
    audits = {read_with: named_columns(read_with) for read_with in latest_first}
    wanted = [
        replace(
            column,
            usual=[*(own.get(column.option or "", "") for own in audits.values()), *column.usual],
        )
        for column in Choices().columns()
    ]
    with open_shop_file(source, wanted, rewritable=True, **layout) as file:
        columns = file.sheet.columns
        fitting = [key for key, own in audits.items() if set(own.values()) <= set(columns)]
        if made and not fitting:
            raise WildtextError(f"{file.name} lacks the audited columns ({made[-1].read_with})")
        options = audits[fitting[0]] if fitting else {}
        position = {_ROLES[flag]: columns.index(options[flag]) for flag in options.keys() & _ROLES}
        choices = Choices(
            options.get("--text"), options.get("--label"), group=options.get("--group")
        )
        reading = recognise(replace(file, position=file.position | position), choices)
        moves = [one for one in made if one.new_label and one.read_with in fitting]
        paths, applied = _changes(file, reading, moves)
        _write(file, reading, paths, out)
    return applied


def _changes(
    file: ShopFile, reading: Reading, decisions: list[Decision]
) -> tuple[dict[int, list[str]], Applied]:
    """The new paths of each row that changes."""
    layout, cells = reading.layout, file.sheet.cells(reading.category)
    mover = Mover(reading.notation, spellings(file.sheet, reading))
    products = _Products(layout.keys, reading.titles(file.sheet))
    column = file.sheet.columns[reading.category]
    split = cache(reading.notation.split)
    paths: dict[int, list[str]] = {}
    moved, done_before, left_out = set(), 0, []
    for made in decisions:
        key = products.meant_by(made)
        # A decision on another column, such as Type beside Product Category, is not for this one.
        if key is None or named_columns(made.read_with).get("--label", column) != column:
            left_out.append(made)
            continue
        own = {row: paths.get(row, split(cells[row])) for row in products.rows[key]}
        bearers = [row for row in own if row not in layout.variants or row in layout.repeating]
        changed = mover.move(own, bearers or list(own), made.judged_label, made.new_label)
        if changed is None:
            left_out.append(made)
        elif changed:
            paths |= changed
            moved.add(key)
        else:
            done_before += 1
    paths = {row: new for row, new in paths.items() if new != split(cells[row])}
    return paths, Applied(column, len(paths), len(moved), done_before, left_out)


class _Products:
    def __init__(self, keys: list[str], titles: list[str]) -> None:
        self.rows: dict[str, list[int]] = defaultdict(list)
        self._titled: dict[str, dict[str, None]] = defaultdict(dict)
        for row, (key, title) in enumerate(zip(keys, titles, strict=True)):
            self.rows[key].append(row)
            self._titled[label_key(title)][key] = None

    def meant_by(self, made: Decision) -> str | None:
        """Keys shift between exports, as row numbers do, so the title must agree."""
        namesakes = self._titled.get(label_key(made.product_title), {})
        if made.product_key in namesakes:
            return made.product_key
        return next(iter(namesakes)) if len(namesakes) == 1 else None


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
