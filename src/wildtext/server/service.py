"""The matcher as the routes use it."""

from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from starlette.requests import ClientDisconnect

from wildtext.matcher.matcher import Corrections, Matcher
from wildtext.matcher.results import Match, Result
from wildtext.matcher.tables.decisions import registry_name
from wildtext.matcher.text.inputs import correction_key
from wildtext.registry.schema import Record
from wildtext.server import limits
from wildtext.server.batching import BatchingQueue


class Service:
    def __init__(self, matcher: Matcher, corrections: Corrections) -> None:
        self.matcher = matcher
        self.corrections = {
            correction_key(text): (text, [self.record(id)["id"] for id in ids])
            for text, ids in corrections.items()
        }
        self.registry_name = registry_name(matcher)
        self.queue = BatchingQueue(self._match)
        matcher.match(["a"])  # so that no request waits for the search code to load

    async def match(
        self, texts: list[str], request: Request | None = None, **options: Any
    ) -> list[Result]:
        """With `request`, whose body has been read, the work stops if its client leaves."""
        limits.check_batch(len(texts))
        results: list[Result] = []
        async for chunk in self.queue.match(texts, options):
            results += chunk
            if request and len(results) < len(texts) and await request.is_disconnected():
                raise ClientDisconnect
        return results

    def find(self, id: str) -> Record | None:
        """The registry's record in ROR's v2 shape, however the id is spelled."""
        try:
            return self.matcher.record(id)
        except KeyError:
            return None

    def record(self, id: str) -> Record:
        if (record := self.find(id)) is None:
            raise HTTPException(404, f"the registry has no record {id[:100]!r}")
        return record

    def summary(self, id: str) -> dict[str, str]:
        """What a list of institutions shows of one."""
        record = self.record(id)
        return {
            "id": record["id"],
            "name": display_name(record),
            "description": description(record),
        }

    def _match(self, texts: list[str], corrected: bool = True, **options: Any) -> list[Result]:
        keys = map(correction_key, texts if corrected and self.corrections else ())
        corrections = dict(self.corrections[key] for key in keys if key in self.corrections)
        return self.matcher.match(texts, corrections=corrections, **options)


async def _service(request: Request) -> Service:
    return request.app.state.service


Served = Annotated[Service, Depends(_service)]


def surest_first(result: Result) -> list[Match]:
    return sorted(result.matches + result.candidates, key=lambda match: -match.confidence)


def display_name(record: Record) -> str:
    shown = [name for name in record["names"] if "ror_display" in name["types"]]
    return (shown or record["names"])[0]["value"]


def place_of(record: Record) -> dict[str, Any]:
    return (record.get("locations") or [{}])[0].get("geonames_details") or {}


def description(record: Record) -> str:
    """What tells namesakes apart: the place, and whether the record is still active."""
    place = place_of(record)
    parts = [place.get("name"), place.get("country_name") or place.get("country_code")]
    status = record.get("status") or "active"
    return ", ".join(filter(None, [*parts, None if status == "active" else status]))
