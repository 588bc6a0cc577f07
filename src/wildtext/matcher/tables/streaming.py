"""Matching a table of any length in bounded memory."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any

from wildtext.common.progress import progress
from wildtext.common.tables import Table, table_writer, writes_json
from wildtext.common.tables.sinks import Json
from wildtext.matcher.matcher import Corrections, Matcher
from wildtext.matcher.results import Result
from wildtext.matcher.search.batches import stream
from wildtext.matcher.tables.addresses import Address, AddressColumns, match_addresses, merged
from wildtext.matcher.tables.answers import CORRECTED, MATCHED
from wildtext.matcher.tables.columns import ADDED_COLUMNS, result_cells
from wildtext.matcher.tables.overwriting import OldOutput
from wildtext.matcher.text.inputs import correction_key

BATCH_ROWS = 1500
REMEMBERED_STRINGS = 50_000


class RowMatcher:
    """Gives each row one answer. `options` are those of `Matcher.match`. Safe across threads."""

    def __init__(
        self,
        matcher: Matcher,
        columns: AddressColumns,
        corrections: Corrections | None = None,
        **options: Any,
    ) -> None:
        self._columns = columns
        self._corrected = set(map(correction_key, corrections or ()))
        self.used_corrections: set[str] = set()
        self._match = RecentResults(
            partial(match_addresses, matcher, corrections=corrections, **options)
        )

    def __call__(self, rows: Sequence[Sequence[str]]) -> list[Result]:
        if not self._corrected and self._columns.are_one_address:
            return self._match(list(map(self._columns.address, rows)))
        own = [self._addresses(row) for row in rows]
        results = iter(self._match([address for addresses in own for address in addresses]))
        return [
            merged(self._columns.text(row), list(islice(results, len(addresses))))
            for row, addresses in zip(rows, own, strict=True)
        ]

    def correction(self, row: Sequence[str]) -> str | None:
        """The string under which a person corrected this whole row, if they did."""
        if not self._corrected:
            return None
        texts = self._columns.text_with_place(row), self._columns.text(row)
        return next((text for text in texts if correction_key(text) in self._corrected), None)

    def _addresses(self, row: Sequence[str]) -> list[Address]:
        text = self.correction(row)
        if text is None:
            return self._columns.addresses(row)
        self.used_corrections.add(correction_key(text))
        return [(text, "", "")]


def write_matches(
    table: Table,
    answer: RowMatcher,
    out: Path | None,
    format: str | None,
    old: OldOutput | None = None,
    corrected_as: str = CORRECTED,
) -> Counter[str]:
    """Write each row with its answer, and count the rows of each status.

    `old` is what `out` holds now, and `corrected_as` the source to record for a corrected row.
    """
    as_json = writes_json(out, format)
    kept = [] if as_json else table.columns
    added = ("text", "status", "matches", "candidates") if as_json else ADDED_COLUMNS

    statuses: Counter[str] = Counter()

    def cells(row: list[str], result: Result) -> Sequence[Any]:
        if as_json:
            return Json(result.to_json())
        source = MATCHED if answer.correction(row) is None else corrected_as
        return [*row, *result_cells(result, source)]

    def finish(answered: tuple[list[list[str]], list[Result]]) -> None:
        rows, results = answered
        write(map(cells, rows, results))
        statuses.update([result.status for result in results])
        bar.update(len(rows))

    with (
        table_writer(out, kept, added=added, format=format) as write,
        progress(None, "Matching", unit=" rows") as bar,
    ):
        stream(table.batches(BATCH_ROWS), lambda rows: (rows, answer(rows)), finish)
        if old is not None:
            old.before_replacing(answer.used_corrections)
    return statuses


class RecentResults:
    """Calls `match` only for the addresses that are not among those most recently seen."""

    def __init__(
        self, match: Callable[[list[Address]], list[Result]], size: int = REMEMBERED_STRINGS
    ) -> None:
        self._match = match
        self._size = size
        self._results: OrderedDict[Address, Result] = OrderedDict()
        self._lock = Lock()

    def __call__(self, addresses: Sequence[Address]) -> list[Result]:
        known = self._results
        with self._lock:
            found = {address: known.pop(address) for address in addresses if address in known}
            known.update(found)
        if new := [address for address in dict.fromkeys(addresses) if address not in found]:
            matched = dict(zip(new, self._match(new), strict=True))
            found |= matched
            with self._lock:
                known.update(pair for pair in matched.items() if pair[1].status != "too_long")
                while len(known) > self._size:
                    known.popitem(last=False)
        return list(map(found.__getitem__, addresses))
