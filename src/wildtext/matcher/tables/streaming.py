"""Matching a table of any length in bounded memory."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from wildtext.common.progress import progress
from wildtext.common.tables import Table, table_writer, writes_json
from wildtext.matcher.results import Result
from wildtext.matcher.tables.columns import ADDED_COLUMNS, result_cells

BATCH_ROWS = 8192
REMEMBERED_STRINGS = 50_000

Answer = Callable[[list[str]], list[Result]]


def write_matches(
    table: Table, answer: Answer, out: Path | None, format: str | None
) -> Counter[str]:
    """Write each row with its answer, and count the rows of each status."""
    as_json = writes_json(out, format)
    kept = [] if as_json else table.columns
    added = ("text", "status", "matches", "candidates") if as_json else ADDED_COLUMNS

    def cells(row: list[str], result: Result) -> list[Any]:
        return list(result.to_dict().values()) if as_json else [*row, *result_cells(result)]

    recent = RecentResults(answer)
    statuses: Counter[str] = Counter()
    writing: Future[None] | None = None
    with (
        table_writer(out, kept, added=added, format=format) as write,
        ThreadPoolExecutor(1) as background,
        progress(None, "Matching", unit=" rows") as bar,
    ):
        # One batch is written while the next is matched, so that no core waits for the writer.
        for rows in table.batches(BATCH_ROWS):
            results = recent([row[table.position["text"]] for row in rows])
            if writing:
                writing.result()
            writing = background.submit(write, map(cells, rows, results))
            statuses.update(result.status for result in results)
            bar.update(len(rows))
        if writing:
            writing.result()
    return statuses


class RecentResults:
    """Calls `match` only for the strings that are not among those most recently seen."""

    def __init__(self, match: Answer, size: int = REMEMBERED_STRINGS) -> None:
        self._match = match
        self._size = size
        self._results: OrderedDict[str, Result] = OrderedDict()

    def __call__(self, texts: Sequence[str]) -> list[Result]:
        known = self._results
        new = [text for text in dict.fromkeys(texts) if text not in known]
        if new:
            known.update(zip(new, self._match(new), strict=True))
        results = [known[text] for text in texts]
        for text in texts:
            known.move_to_end(text)
        for text in new:
            if known[text].status == "too_long":
                del known[text]
        while len(known) > self._size:
            known.popitem(last=False)
        return results
