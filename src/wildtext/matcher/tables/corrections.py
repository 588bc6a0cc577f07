"""A person's corrections: a table of strings and ids, or an edited output."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wildtext.common.decisions import is_log
from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, Table, open_table
from wildtext.common.tables.sinks import defuse
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.tables.addresses import AddressColumns
from wildtext.matcher.tables.answers import CORRECTED
from wildtext.matcher.tables.decisions import logged_corrections
from wildtext.matcher.tables.edits import Choice, Ids, read_choices
from wildtext.matcher.tables.ids import ids_in, registered_id
from wildtext.matcher.tables.outputs import output_columns_in
from wildtext.matcher.tables.unrecorded import GUESSED, AssertedIds
from wildtext.matcher.text.inputs import correction_key
from wildtext.registry.labelled import AFFILIATION_NAMES, ID_NAMES

logger = logging.getLogger(__name__)

# Finds, in the header of an output, the columns of the table that is being matched.
FindColumns = Callable[[Sequence[str]], AddressColumns | None]

TEXT_COLUMN = Column("text", usual=AFFILIATION_NAMES, guess=True, required=False)
IDS_COLUMN = Column("ids", usual=("match_id", *ID_NAMES))

RENAMED = (
    "%s has %d row(s) whose match_name, such as %r, is not the registry's for their match_id; "
    "names follow from ids, so edit the id to change the institution"
)


@dataclass
class Corrections:
    """`ids` maps a string to its institutions, and `tops` an id to the one that it counts under."""

    ids: dict[str, list[str]] = field(default_factory=dict)
    tops: dict[str, str] = field(default_factory=dict)


def read_corrections(
    path: Path,
    matcher: Matcher,
    find_columns: FindColumns | None = None,
    asserted: AssertedIds | None = None,
) -> Corrections:
    """An id that the registry lacks is refused now, not when its string turns up."""
    if path.is_file() and is_log(path):
        logged = logged_corrections(path, matcher)
        return Corrections({text: current_ids(ids, matcher) for text, ids in logged.items()})
    tops: list[Choice] = []
    with open_table(path, TEXT_COLUMN, IDS_COLUMN) as table:
        if (columns := address_columns(table, find_columns)) is None:
            raise WildtextError(f"{path}: the column of strings needs a header such as text")
        if output_columns_in(table.columns):
            ids, tops, edited_rows, names = read_choices(table, columns, matcher, asserted)
            _log_counts(path, ids, edited_rows)
            _log_renamed(path, names, matcher)
        else:
            ids = [
                Choice(text, ids_in(row[table.position["ids"]], matcher), CORRECTED, line)
                for line, row in table.numbered()
                if (text := columns.text_with_place(row)) and columns.text(row).strip()
            ]
    by_text = _by_subject(ids, correction_key, matcher, path)
    # The writer puts an apostrophe before text that looks like a formula.
    defused = {text[1:]: ids for text, ids in by_text.items() if defuse(text[1:]) == text}
    by_id = _by_subject(tops, str, matcher, path)
    if several := [id for id, top in by_id.items() if len(top) != 1]:
        raise WildtextError(f"{path} gives {several[0]} more than one top_id")
    return Corrections(defused | by_text, {id: top[0] for id, top in by_id.items()})


def address_columns(table: Table, find_columns: FindColumns | None) -> AddressColumns | None:
    columns = find_columns(table.columns) if find_columns else None
    return columns or (AddressColumns.of(table) if "text" in table.position else None)


def current_ids(ids: Iterable[str], matcher: Matcher) -> list[str]:
    """A withdrawn record gives way to its successor, if it has one."""
    current = []
    for id in ids:
        line = [id]
        while (record := matcher.record(line[-1])).get("status") == "withdrawn":
            links = record.get("relationships") or ()
            successors = [link["id"] for link in links if link["type"] == "successor"]
            if not successors or successors[0] in line or not registered_id(successors[0], matcher):
                break
            line.append(successors[0])
        current.append(line[-1])
    return list(dict.fromkeys(current))


def _by_subject(
    choices: Iterable[Choice], key: Callable[[str], str], matcher: Matcher, path: Path
) -> dict[str, list[str]]:
    first: dict[str, Choice] = {}
    for choice in choices:
        if set(first.setdefault(key(choice.subject), choice).ids) != set(choice.ids):
            raise WildtextError(f"{path} corrects {choice.subject[:60]!r} in two different ways")
    return {choice.subject: _checked_ids(choice, matcher, path) for choice in first.values()}


def _checked_ids(choice: Choice, matcher: Matcher, path: Path) -> list[str]:
    where = f"{path}: the correction for {choice.subject[:80]!r} names"
    for id in choice.ids:
        if registered_id(id, matcher) is None:
            raise WildtextError(f"{where} {id!r}, which the registry lacks")
        if matcher.record(id).get("status") == "withdrawn":
            (successor,) = current_ids([id], matcher)
            instead = "it has no successor" if successor == id else f"{successor} replaces it"
            logger.warning("%s %s, which the registry has withdrawn; %s", where, id, instead)
    return current_ids(choice.ids, matcher)


def _log_counts(path: Path, choices: list[Choice], edited_rows: int) -> None:
    earlier = sum(choice.source == CORRECTED for choice in choices)
    logger.warning("%s: %d changed row(s) and %d earlier correction(s)", path, edited_rows, earlier)
    if lines := [str(choice.line) for choice in choices if choice.source == GUESSED]:
        logger.warning(
            "%s does not record its answers; %d row(s) count as changed only because the matcher "
            "now answers otherwise, on line(s) %s",
            *(path, len(lines), ", ".join(lines[:20]) + ", ..." * (len(lines) > 20)),
        )


def _log_renamed(path: Path, names: Mapping[tuple[Ids, str], int], matcher: Matcher) -> None:
    """A person who changed only a name must learn that it has no effect."""
    records = matcher.registry.select(["id", "name"]).to_pydict()
    registered = dict(zip(records["id"], records["name"], strict=True))
    renamed = [
        (name, count)
        for (ids, name), count in names.items()
        if ids and name.strip() and all(id in registered for id in ids)
        if _letters(name) != _letters("".join(registered[id] for id in ids))
    ]
    if renamed:
        logger.warning(RENAMED, path, sum(count for _, count in renamed), renamed[0][0][:60])


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name))
