"""A person's choices in an output of `match` or `papers`."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Table
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.tables.addresses import AddressColumns
from wildtext.matcher.tables.answers import BY_A_PERSON, EDITED, Answer, holds_ids
from wildtext.matcher.tables.ids import ids_in
from wildtext.matcher.tables.outputs import OutputRow, output_rows
from wildtext.matcher.tables.unrecorded import GUESSED, AssertedIds, infer_answers
from wildtext.matcher.text.inputs import correction_key

logger = logging.getLogger(__name__)

Ids = tuple[str, ...]
Answered = tuple[OutputRow, Answer]


class Choice(NamedTuple):
    """The ids that a person chose for a text, or the top that they chose for an id."""

    subject: str
    ids: list[str]
    source: str
    line: int


class Choices(NamedTuple):
    """The edits in a table, and the earlier corrections that it was written with."""

    ids: list[Choice]
    tops: list[Choice]
    edited_rows: int
    # How many rows have each name beside unedited ids.
    names: Counter[tuple[Ids, str]]


def read_choices(
    table: Table, columns: AddressColumns, matcher: Matcher, asserted: AssertedIds | None = None
) -> Choices:
    earlier_ids: dict[tuple[str, Ids], Choice] = {}
    earlier_tops: dict[tuple[str, str], Choice] = {}
    edited: dict[str, list[Answered]] = defaultdict(list)
    unedited: dict[int, Ids] = defaultdict(tuple)
    new_tops: list[Choice] = []
    edited_rows = 0
    names: Counter[tuple[Ids, str]] = Counter()
    for row, answer in _answered_rows(table, columns, matcher, asserted):
        edited_rows += row.has_new_ids or row.has_new_top
        if row.has_new_top:
            top = ids_in(row.cells["top_id"], matcher)
            ids = ids_of(row, answer, matcher)
            new_tops += [Choice(id, top or [id], EDITED, row.line) for id in ids]
        if row.has_new_ids:
            edited[correction_key(row.text)].append((row, answer))
            continue
        names[answer.row_ids, row.cells.get("match_name", "")] += 1
        if "paper" in row.cells:
            unedited[row.authorship] += answer.row_ids
        if answer.source in BY_A_PERSON:
            choice = Choice(row.text, list(answer.ids), answer.source, row.line)
            earlier_ids.setdefault((row.text, answer.ids), choice)
        if answer.top_source in BY_A_PERSON and answer.row_ids:
            choice = Choice(answer.row_ids[0], [answer.top], answer.top_source, row.line)
            earlier_tops.setdefault((choice.subject, answer.top), choice)
    new_ids = [
        choice
        for rows in edited.values()
        for choice in _whole_answers(rows, unedited, matcher, table.name)
    ]
    return Choices(
        _overruled(earlier_ids.values(), new_ids, correction_key),
        _overruled(earlier_tops.values(), new_tops, str),
        edited_rows,
        names,
    )


def ids_of(row: OutputRow, answer: Answer, matcher: Matcher | None) -> list[str]:
    """The row's ids. Unedited ones come from the answer, which no spreadsheet has reformatted."""
    cell = row.cells["match_id"]
    return list(answer.row_ids) if holds_ids(cell, answer.row_ids) else ids_in(cell, matcher)


def _answered_rows(
    table: Table, columns: AddressColumns, matcher: Matcher, asserted: AssertedIds | None
) -> Iterator[Answered]:
    checksums: set[str] = set()
    unrecorded: list[OutputRow] = []
    with_other_text: list[Answered] = []
    for row, checksum in output_rows(table, columns):
        if row.answer is None:
            unrecorded.append(row)
        elif row.answer.checksum != checksum:
            with_other_text.append((row, row.answer))
        else:
            checksums.add(checksum)
            yield row, row.answer
    for row, answer in with_other_text:
        if answer.checksum in checksums:
            # The person copied the right cells from another row, and its answer with them.
            row.has_new_ids, answer = True, answer._replace(ids=(), row_ids=())
        elif row.has_new_ids:
            logger.warning(
                "%s, line %d: the edit is for %r, which is not the text that wildtext wrote there; "
                "if letters were lost, save the table as xlsx or as CSV UTF-8",
                *(table.name, row.line, row.text[:60]),
            )
        yield row, answer
    if unrecorded:
        infer_answers(unrecorded, matcher, asserted)
    yield from ((row, row.answer) for row in unrecorded if row.answer)


def _whole_answers(
    rows: list[Answered], unedited: dict[int, Ids], matcher: Matcher, table_name: str
) -> Iterator[Choice]:
    """One text's answer, with the edited ids replaced.

    `papers` spreads an answer over a row for each author and institution. An edit in any of these
    rows holds for the text, and a deleted row changes nothing.
    """
    by_authorship: dict[tuple[int, Ids], list[str]] = {}
    for row, answer in rows:
        # A row that was duplicated and then edited adds an institution to the original's.
        kept = [id for id in answer.row_ids if id in unedited.get(row.authorship, ())]
        new = by_authorship.setdefault((row.authorship, answer.row_ids), kept)
        new += ids_of(row, answer, matcher)
    replacements: dict[Ids, list[str]] = {}
    for (_, old), new in by_authorship.items():
        if set(replacements.setdefault(old, new)) != set(new):
            text = rows[0][0].text[:60]
            raise WildtextError(f"{table_name} corrects {text!r} in two different ways")
    for row, answer in rows:
        others = (id for id in (*answer.ids, *unedited.get(row.authorship, ())))
        parts = [answer.row_ids, *((id,) for id in others if id not in answer.row_ids), ()]
        ids = dict.fromkeys(id for part in parts for id in replacements.get(part, part))
        yield Choice(row.text, list(ids), GUESSED if answer.source == GUESSED else EDITED, row.line)


def _overruled(
    earlier: Iterable[Choice], edits: list[Choice], key: Callable[[str], str]
) -> list[Choice]:
    edited = {key(choice.subject) for choice in edits}
    return [*(choice for choice in earlier if key(choice.subject) not in edited), *edits]
