"""The distinct strings of an upload, and what wildtext answers for each without corrections."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain
from typing import Any

from fastapi import HTTPException
from pydantic import BaseModel, Field

from wildtext.common.tables import Table
from wildtext.matcher.matcher import HIGH_PRECISION, MAX_CHARACTERS, Matcher
from wildtext.matcher.results import Match, Result
from wildtext.matcher.tables.ids import ids_in
from wildtext.matcher.tables.outputs import output_columns_in
from wildtext.papers.paper import Address
from wildtext.papers.table import address_matches
from wildtext.server import limits
from wildtext.server.limits import Items
from wildtext.server.review.decisions import page_key
from wildtext.server.review.uploads import Upload
from wildtext.server.service import Service

_RUNNER_UP_WORTH_A_LOOK = 0.2


class Listed(BaseModel):
    """A row of the page: all the strings that one correction covers."""

    key: str
    text: str
    # The number of its first row or paper, and how many have it.
    first: int
    count: int = 0
    # Each different set of ids that the file gives it, the empty one too. They are the publishers'
    # or, in a table of papers, the whole answer.
    given: Items[tuple[str, ...]] = Field(default=[], max_length=limits.MAX_BATCH)
    is_answered: bool = False


def listed_strings(upload: Upload, matcher: Matcher) -> tuple[list[Listed], int]:
    """The strings in order of appearance, and the number of rows or papers."""
    listed: dict[str, Listed] = {}
    number, is_answered = 0, upload.is_papers_table
    for number, addresses in enumerate(_addresses(upload, matcher), 1):
        for text, ids in addresses:
            if (key := page_key(text)) not in listed:
                shown = text[: MAX_CHARACTERS + 1]  # enough to be refused as too long
                listed[key] = Listed(key=key, text=shown, first=number, is_answered=is_answered)
            listed[key].count += 1
            if ids not in listed[key].given:
                listed[key].given.append(ids)
        if len(listed) > limits.MAX_PAGE_STRINGS or number > limits.MAX_PAGE_ROWS:
            raise HTTPException(
                413,
                f"the page takes up to {limits.MAX_PAGE_STRINGS:,} distinct strings in "
                f"{limits.MAX_PAGE_ROWS:,} rows; use `wildtext match` or `papers` for more",
            )
    return list(listed.values()), number


def answer(service: Service, listed: Listed, result: Result) -> dict[str, Any]:
    """`result` is the matcher's. Ids that the file gives take its place, as they do in `papers`."""
    answers = [_matches(service, listed, ids, result) for ids in listed.given or [()]]
    is_matchers = result.matches in answers
    is_disputed = len({frozenset(match.id for match in matches) for matches in answers}) > 1
    options: dict[str, dict[str, Any]] = {}
    for match in chain(*answers, result.matches, result.candidates):
        is_given = match not in result.matches + result.candidates
        options.setdefault(
            match.id, match.to_dict() | service.summary(match.id) | {"given": is_given}
        )
    return {
        "status": result.status,
        "matched": [] if is_disputed else [match.id for match in answers[0]],
        "options": list(options.values()),
        "disputed": is_disputed,
        "doubtful": is_matchers and _is_doubtful(result),
        "doubt": _chance_of_error(result) if is_matchers else 0,
    }


def _matches(
    service: Service, listed: Listed, ids: tuple[str, ...], result: Result
) -> tuple[Match, ...]:
    if result.status == "too_long":
        return ()
    if not listed.is_answered:
        return address_matches(service.matcher, Address(listed.text, ids), result)
    if set(ids) == {match.id for match in result.matches}:
        return result.matches
    known = [service.summary(id) for id in ids if service.find(id)]
    return tuple(Match(one["id"], one["name"], "", 1.0, "as in the table") for one in known)


def _addresses(upload: Upload, matcher: Matcher) -> Iterable[list[Address]]:
    """Those of each paper, or of each row."""
    if (table := upload.table) is None:
        # `papers` writes an address that has no text as its first id.
        return ([Address(text or ids[0], ids) for text, ids in p.addresses] for p in upload.papers)
    if upload.is_papers_table:
        return _answered_addresses(table, matcher)
    column = table.position.get("text")
    return () if column is None else ([Address(row[column])] for row in table)


def _answered_addresses(table: Table, matcher: Matcher) -> Iterator[list[Address]]:
    """A table of papers has a row for each institution of each author's address."""
    at = output_columns_in(table.columns) | {"text": table.columns.index("affiliation")}
    papers: dict[str, dict[tuple[str, str], set[str]]] = defaultdict(lambda: defaultdict(set))
    ids_of = cache(partial(ids_in, matcher=matcher))
    for row in table:
        authorship = row[at.get("author_position", at["paper"])], row[at["text"]]
        papers[row[at["paper"]]][authorship].update(ids_of(row[at["match_id"]]))
    for paper in papers.values():
        addresses = (Address(text, tuple(sorted(ids))) for (_, text), ids in paper.items() if text)
        yield list(dict.fromkeys(addresses))


def _is_doubtful(result: Result) -> bool:
    return (
        result.status == "none"
        or any(match.confidence < HIGH_PRECISION for match in result.matches)
        or any(other.confidence >= _RUNNER_UP_WORTH_A_LOOK for other in result.candidates)
    )


def _chance_of_error(result: Result) -> float:
    """Of a false match or a missed one, if they were independent. It only orders the list."""
    matches_right = math.prod(match.confidence for match in result.matches)
    return 1 - matches_right * math.prod(1 - other.confidence for other in result.candidates)
