"""Requests take turns at the matcher, so that a large one delays a small one by one turn."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from starlette.concurrency import run_in_threadpool

from wildtext.matcher.matcher import MAX_CHARACTERS
from wildtext.matcher.results import Result

TURN_CHARACTERS = MAX_CHARACTERS
_STRING_OVERHEAD = 20  # a short string still has its candidates

T = TypeVar("T")


@dataclass(eq=False)
class _Piece:
    texts: list[str]
    options: dict[str, Any]
    results: list[Result] | None = None


class Turns:
    """One call at a time, off the event loop, in the order of arrival.

    Much of a call's cost is fixed, so small requests that arrive during one share the next.
    """

    def __init__(self, match: Callable[..., list[Result]]) -> None:
        self._match = match
        self._waiting: list[_Piece] = []
        self._turn = asyncio.Lock()
        # However many large requests there are, only one of them stands in the queue.
        self._large_turn = asyncio.Lock()

    async def match(self, texts: list[str], options: dict[str, Any]) -> AsyncIterator[list[Result]]:
        """The results of each turn's strings."""
        pieces = [_Piece(piece, options) for piece in _cut(texts)]
        for piece in pieces:
            async with self._large_turn if len(pieces) > 1 else nullcontext():
                results = await self._answer(piece)
            yield results

    async def run(self, work: Callable[..., T], *arguments: Any) -> T:
        async with self._turn:
            return await run_in_threadpool(work, *arguments)

    async def _answer(self, piece: _Piece) -> list[Result]:
        self._waiting.append(piece)
        try:
            async with self._turn:
                if piece.results is None and (others := self._companions(piece)):
                    # A failure may be another request's, which meets it again in its own turn.
                    with suppress(Exception):
                        await run_in_threadpool(self._call, [piece, *others])
                if piece.results is None:
                    await run_in_threadpool(self._call, [piece])
        finally:
            self._waiting.remove(piece)
        assert piece.results is not None
        return piece.results

    def _companions(self, first: _Piece) -> list[_Piece]:
        others, room = [], TURN_CHARACTERS - _work(first.texts)
        for piece in self._waiting:
            waits = piece is not first and piece.results is None
            if waits and piece.options == first.options and _work(piece.texts) <= room:
                others.append(piece)
                room -= _work(piece.texts)
        return others

    def _call(self, pieces: list[_Piece]) -> None:
        texts = [text for piece in pieces for text in piece.texts]
        results = iter(self._match(texts, **pieces[0].options))
        for piece in pieces:
            piece.results = [next(results) for _ in piece.texts]


def _cut(texts: list[str]) -> Iterator[list[str]]:
    piece: list[str] = []
    room = TURN_CHARACTERS
    for text in texts:
        if piece and _work([text]) > room:
            yield piece
            piece, room = [], TURN_CHARACTERS
        piece.append(text)
        room -= _work([text])
    if piece:
        yield piece


def _work(texts: list[str]) -> int:
    return sum(len(text) + _STRING_OVERHEAD for text in texts)
