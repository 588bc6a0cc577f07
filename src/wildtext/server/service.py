"""The matcher as the routes use it."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from starlette.concurrency import run_in_threadpool

from wildtext.matcher.matcher import Matcher
from wildtext.matcher.results import Match, Result
from wildtext.registry.ids import canonical_id
from wildtext.server import limits

Record = dict[str, Any]


@dataclass(eq=False)
class _Job:
    texts: list[str]
    options: dict[str, Any]
    results: list[Result] | None = None


class Service:
    """Runs one call of the matcher at a time, off the event loop.

    Much of a call's cost is fixed, so requests that arrive during one share the next.
    """

    def __init__(self, matcher: Matcher, corrections: Mapping[str, Sequence[str]] | None) -> None:
        self.matcher = matcher
        self._corrections = corrections
        self._waiting: list[_Job] = []
        self._turn = asyncio.Lock()
        matcher.match(["a"])  # so that no request waits for the search code to load

    async def match(self, texts: list[str], **options: Any) -> list[Result]:
        limits.check_batch(len(texts))
        job = _Job(texts, options)
        self._waiting.append(job)
        try:
            async with self._turn:
                if job.results is None:
                    await run_in_threadpool(self._run, self._sharing_a_call(job))
        finally:
            self._waiting.remove(job)
        assert job.results is not None
        return job.results

    def find(self, id: str) -> Record | None:
        """The registry's record in ROR's v2 shape, however the id is spelled."""
        try:
            return self.matcher.record(canonical_id(id))
        except KeyError:
            return None

    def record(self, id: str) -> Record:
        if (record := self.find(id)) is None:
            raise HTTPException(404, f"the registry has no record {id[:100]!r}")
        return record

    def _sharing_a_call(self, first: _Job) -> list[_Job]:
        jobs, room = [first], limits.MAX_BATCH - len(first.texts)
        for job in self._waiting:
            fits = job.options == first.options and len(job.texts) <= room
            if fits and job is not first and job.results is None:
                jobs.append(job)
                room -= len(job.texts)
        return jobs

    def _run(self, jobs: list[_Job]) -> None:
        texts = [text for job in jobs for text in job.texts]
        results = iter(self.matcher.match(texts, corrections=self._corrections, **jobs[0].options))
        for job in jobs:
            job.results = [next(results) for _ in job.texts]


async def _service(request: Request) -> Service:
    return request.app.state.service


Served = Annotated[Service, Depends(_service)]


def surest_first(result: Result) -> list[Match]:
    return sorted(result.matches + result.candidates, key=lambda match: -match.confidence)


def display_name(record: Record) -> str:
    shown = [name for name in record["names"] if "ror_display" in name["types"]]
    return (shown or record["names"])[0]["value"]


def description(record: Record) -> str:
    """What tells namesakes apart: the place, and whether the record is still active."""
    place = (record.get("locations") or [{}])[0].get("geonames_details") or {}
    parts = [place.get("name"), place.get("country_name") or place.get("country_code")]
    status = record.get("status") or "active"
    return ", ".join(filter(None, [*parts, None if status == "active" else status]))
