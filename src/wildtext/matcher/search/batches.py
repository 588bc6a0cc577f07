"""Work on many strings in bounded batches, on every core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_BATCH_CHARACTERS = 200_000  # a large batch shares the work on each distinct word
_MOST_THREADS = 8  # beyond this, the part that holds the GIL is the limit


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    """One more than the cores, so that none stands idle while a thread waits for the GIL."""
    return 1 if cores() == 1 else min(cores() + 1, _MOST_THREADS)


def in_parallel(
    work: Callable[[list[Item]], Answer],
    strings: Sequence[Item],
    length: Callable[[Any], int] = len,
) -> list[Answer]:
    """`work` applied to consecutive batches of the strings."""
    batches = list(_batches(strings, length))
    if len(batches) <= 1:
        return [work(batch) for batch in batches]
    with ThreadPoolExecutor(threads()) as pool:
        return list(pool.map(work, batches))


def stream(
    batches: Iterable[Item], work: Callable[[Item], Answer], finish: Callable[[Answer], object]
) -> None:
    """Apply `work` on every core and `finish` in order, with few batches in memory at a time."""

    def finish_in_turn(working: Future[Answer], before: Future[None] | None) -> None:
        if before:
            before.result()  # nothing is finished after a failure
        finish(working.result())

    with ThreadPoolExecutor(threads()) as workers, ThreadPoolExecutor(1) as finisher:
        pending: deque[Future[None]] = deque()
        for batch in batches:
            before = pending[-1] if pending else None
            pending.append(finisher.submit(finish_in_turn, workers.submit(work, batch), before))
            if len(pending) > threads():
                pending.popleft().result()
        for last in pending:
            last.result()


def _batches(strings: Sequence[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    characters = 0
    for string in strings:
        batch.append(string)
        characters += length(string) + 20  # a short string still has its candidates
        if characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
