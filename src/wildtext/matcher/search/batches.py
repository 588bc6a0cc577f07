"""Work on many strings in bounded batches, on every core."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_BATCH_CHARACTERS = 80_000
_MOST_THREADS = 8  # beyond this, the part that holds the GIL is the limit


def in_parallel(
    work: Callable[[list[Item]], Answer],
    strings: Sequence[Item],
    length: Callable[[Any], int] = len,
) -> list[Answer]:
    """`work` applied to consecutive batches of the strings."""
    batches = list(_batches(strings, length))
    if len(batches) <= 1:
        return [work(batch) for batch in batches]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(min(cores or 1, _MOST_THREADS)) as pool:
        return list(pool.map(work, batches))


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
