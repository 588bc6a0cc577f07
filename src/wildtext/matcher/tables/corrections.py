"""A person's corrections: a table of strings and ids, or the changed rows of an edited output."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, open_table
from wildtext.common.tables.sinks import defuse
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.tables.addresses import Address, AddressColumns, match_addresses
from wildtext.matcher.text.inputs import correction_key
from wildtext.registry.labelled import AFFILIATION_NAMES, ID_NAMES, label_ids

logger = logging.getLogger(__name__)

_OUTPUT = ("status", "match_id", "match_name", "match_confidence")
_AUTHORSHIP = ("paper", "author_position")


@dataclass(frozen=True)
class _Row:
    text: str
    ids: list[str]
    addresses: list[Address]
    cells: dict[str, str]


def read_corrections(
    path: Path,
    matcher: Matcher,
    find_columns: Callable[[Sequence[str]], AddressColumns | None] | None = None,
) -> dict[str, list[str]]:
    """The ids that a person gave each string. An empty cell or "none" means no institution.

    `find_columns` finds, in this table's header, the columns of the table being matched.
    """
    ids = Column("ids", usual=("match_id", *ID_NAMES))
    text = Column("text", usual=AFFILIATION_NAMES, guess=True, required=False)
    with open_table(path, text, ids) as table:
        columns = find_columns and find_columns(table.columns)
        if columns is None and "text" not in table.position:
            raise WildtextError(f"{path}: the column of strings needs a header such as text")
        columns = columns or AddressColumns.of(table)
        kept = {
            name: index
            for index, name in enumerate(table.columns)
            if name in (*_OUTPUT, *_AUTHORSHIP, "confidence", "candidates")
        }
        rows = [
            _Row(
                columns.text_with_place(row),
                label_ids(row[table.position["ids"]]),
                columns.addresses(row),
                {name: row[index].strip() for name, index in kept.items()},
            )
            for row in table
            if columns.text(row).strip()
        ]
    if not kept.keys() >= {*_OUTPUT}:
        return _by_text(rows, path)
    is_of_papers = kept.keys() >= {*_AUTHORSHIP}
    rows = _one_row_an_address(rows) if is_of_papers else rows
    edited = _edited(rows, matcher)
    earlier = [row for row in rows if _was_corrected(row) and _is_consistent(row, matcher)]
    # Publishers' ids are written as certain too, and two may differ about one address.
    earlier = _undisputed(earlier) if is_of_papers else earlier
    logger.warning(
        "%s: %d changed row(s) and %d earlier correction(s)", path, len(edited), len(earlier)
    )
    # An edit overrules an earlier correction of the same string.
    changed = {correction_key(row.text) for row in edited}
    return _by_text([*(r for r in earlier if correction_key(r.text) not in changed), *edited], path)


def _one_row_an_address(rows: list[_Row]) -> list[_Row]:
    """`wildtext papers` writes a row for each institution, where `match` joins them."""
    groups: dict[tuple[str, ...], list[_Row]] = defaultdict(list)
    for row in rows:
        groups[*(row.cells[name] for name in _AUTHORSHIP), row.text].append(row)
    joined = {}
    for group in groups.values():
        cells = {name: "|".join(row.cells[name] for row in group) for name in _OUTPUT[1:]}
        cells["status"] = group[0].cells["status"]
        cells["confidence"] = min(row.cells["match_confidence"] for row in group)
        ids = list(dict.fromkeys(id for row in group for id in row.ids))
        joined[group[0].text, *cells.values()] = replace(group[0], ids=ids, cells=cells)
    return list(joined.values())


def _undisputed(rows: list[_Row]) -> list[_Row]:
    answers = Counter(
        text for text, _ in {(correction_key(r.text), frozenset(r.ids)) for r in rows}
    )
    return [row for row in rows if answers[correction_key(row.text)] == 1]


def _by_text(rows: Iterable[_Row], path: Path) -> dict[str, list[str]]:
    first: dict[str, _Row] = {}
    for row in rows:
        if set(first.setdefault(correction_key(row.text), row).ids) != set(row.ids):
            raise WildtextError(f"{path} corrects {row.text[:60]!r} in two different ways")
    corrections = {row.text: row.ids for row in first.values()}
    # The writer puts an apostrophe before text that looks like a formula.
    defused = {text[1:]: ids for text, ids in corrections.items() if defuse(text[1:]) == text}
    return defused | corrections


def _edited(rows: list[_Row], matcher: Matcher) -> list[_Row]:
    """The rows whose ids are not the ones that the matcher wrote there."""
    edited: list[_Row] = []
    unsure: list[_Row] = []
    for row in rows:
        if not _is_consistent(row, matcher):
            edited.append(row)
        elif row.ids and not _was_corrected(row):
            unsure.append(row)
    # A careful person changes the name with the id. Then the id is one the matcher never offers.
    for follow in (False, True):
        addresses = [address for row in unsure for address in row.addresses]
        options = {"min_confidence": 0, "add_parents": True, "follow_successors": follow}
        results = iter(match_addresses(matcher, addresses, **options))
        unsure = [
            row
            for row in unsure
            if set(row.ids) - {m.id for _ in row.addresses for m in next(results).matches}
        ]
    return edited + unsure


def _is_consistent(row: _Row, matcher: Matcher) -> bool:
    """Whether the ids agree with the cells that were written beside them."""
    cells = row.cells
    if not row.ids:
        return not cells["match_id"] and cells["status"] != "matched"
    names = cells["match_name"].split("|")
    return (
        cells["status"] != "none"
        and len(row.ids) == len(names) == len(cells["match_confidence"].split("|"))
        and not any(f"({id}, " in cells.get("candidates", "") for id in row.ids)
        and all(_is_named(matcher, id, name) for id, name in zip(row.ids, names, strict=True))
    )


def _is_named(matcher: Matcher, id: str, cell: str) -> bool:
    try:
        names = [name["value"].replace("|", "/").strip() for name in matcher.record(id)["names"]]
    except KeyError:
        return False
    return cell.strip() in names or cell.strip() in map(defuse, names)


def _was_corrected(row: _Row) -> bool:
    """Only a person's choice is written with a confidence of exactly 1."""
    written = row.cells.get("confidence", row.cells["match_confidence"])
    return written.replace(",", ".").rstrip("0").rstrip(".") == "1"
