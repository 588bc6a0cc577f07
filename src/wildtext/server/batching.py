"""A queue in front of the matcher, which splits large requests and batches small ones."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from starlette.concurrency import run_in_threadpool

from wildtext.matcher.matcher import MAX_CHARACTERS
from wildtext.matcher.results import Result

BATCH_CHARACTERS = MAX_CHARACTERS
_STRING_OVERHEAD = 20  # the fixed cost of matching a string, in characters

T = TypeVar("T")


@dataclass(eq=False)
class _Chunk:
    texts: list[str]
    options: dict[str, Any]
    results: list[Result] | None = None


class BatchingQueue:
    """Calls the matcher one batch at a time, off the event loop, in the order of arrival.

    Much of a call's cost is fixed, so small requests that arrive during one share the next.
    """

    def __init__(self, match: Callable[..., list[Result]]) -> None:
        self._match = match
        self._waiting: list[_Chunk] = []
        self._matcher_lock = asyncio.Lock()
        # All large requests together queue one chunk at a time, so a small one waits for only one.
        self._large_request_lock = asyncio.Lock()

    async def match(self, texts: list[str], options: dict[str, Any]) -> AsyncIterator[list[Result]]:
        """The results, chunk by chunk."""
        chunks = [_Chunk(chunk, options) for chunk in _split(texts)]
        for chunk in chunks:
            async with self._large_request_lock if len(chunks) > 1 else nullcontext():
                results = await self._answer(chunk)
            yield results

    async def run(self, work: Callable[..., T], *arguments: Any) -> T:
        """Queue any other use of the matcher."""
        async with self._matcher_lock:
            return await run_in_threadpool(work, *arguments)

    async def _answer(self, chunk: _Chunk) -> list[Result]:
        self._waiting.append(chunk)
        try:
            async with self._matcher_lock:
                if chunk.results is None and (others := self._batched_with(chunk)):
                    # If a shared batch fails, each chunk is retried alone, so only the faulty
                    # request gets the error.
                    with suppress(Exception):
                        await run_in_threadpool(self._call, [chunk, *others])
                if chunk.results is None:
                    await run_in_threadpool(self._call, [chunk])
        finally:
            self._waiting.remove(chunk)
        assert chunk.results is not None
        return chunk.results

    def _batched_with(self, first: _Chunk) -> list[_Chunk]:
        others, room = [], BATCH_CHARACTERS - _cost(first.texts)
        for chunk in self._waiting:
            waits = chunk is not first and chunk.results is None
            if waits and chunk.options == first.options and _cost(chunk.texts) <= room:
                others.append(chunk)
                room -= _cost(chunk.texts)
        return others

    def _call(self, chunks: list[_Chunk]) -> None:
        texts = [text for chunk in chunks for text in chunk.texts]
        results = iter(self._match(texts, **chunks[0].options))
        for chunk in chunks:
            chunk.results = [next(results) for _ in chunk.texts]


def _split(texts: list[str]) -> Iterator[list[str]]:
    chunk: list[str] = []
    room = BATCH_CHARACTERS
    for text in texts:
        if chunk and _cost([text]) > room:
            yield chunk
            chunk, room = [], BATCH_CHARACTERS
        chunk.append(text)
        room -= _cost([text])
    if chunk:
        yield chunk


def _cost(texts: list[str]) -> int:
    return sum(len(text) + _STRING_OVERHEAD for text in texts)
