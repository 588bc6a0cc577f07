"""Matching a table of any length in bounded memory."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from wildtext.common.progress import progress
from wildtext.common.tables import Table, table_writer, writes_json
from wildtext.matcher.matcher import Corrections, Matcher
from wildtext.matcher.results import Result
from wildtext.matcher.tables.addresses import Address, AddressColumns, match_addresses, merged
from wildtext.matcher.tables.answers import CORRECTED, MATCHED
from wildtext.matcher.tables.columns import ADDED_COLUMNS, result_cells
from wildtext.matcher.tables.overwriting import OldOutput
from wildtext.matcher.text.inputs import correction_key

BATCH_ROWS = 8192
REMEMBERED_STRINGS = 50_000


class RowMatcher:
    """Gives each row one answer. `options` are those of `Matcher.match`."""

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

    def cells(row: list[str], result: Result) -> list[Any]:
        if as_json:
            return list(result.to_dict().values())
        source = MATCHED if answer.correction(row) is None else corrected_as
        return [*row, *result_cells(result, source)]

    statuses: Counter[str] = Counter()
    writing: Future[None] | None = None
    with (
        table_writer(out, kept, added=added, format=format) as write,
        ThreadPoolExecutor(1) as background,
        progress(None, "Matching", unit=" rows") as bar,
    ):
        # One batch is written while the next is matched, so that no core waits for the writer.
        for rows in table.batches(BATCH_ROWS):
            results = answer(rows)
            if writing:
                writing.result()
            writing = background.submit(write, map(cells, rows, results))
            statuses.update(result.status for result in results)
            bar.update(len(rows))
        if writing:
            writing.result()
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

    def __call__(self, addresses: Sequence[Address]) -> list[Result]:
        known = self._results
        new = [address for address in dict.fromkeys(addresses) if address not in known]
        if new:
            known.update(zip(new, self._match(new), strict=True))
        results = [known[address] for address in addresses]
        for address in addresses:
            known.move_to_end(address)
        for address in new:
            if known[address].status == "too_long":
                del known[address]
        while len(known) > self._size:
            known.popitem(last=False)
        return results
