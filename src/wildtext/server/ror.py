"""ROR's two searches, so that its clients need only a new base URL."""

import time
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Request
from fastapi.responses import JSONResponse, PlainTextResponse

from wildtext.matcher.matcher import HIGH_PRECISION, MAX_CHARACTERS
from wildtext.matcher.text.inputs import correction_key
from wildtext.server.search import MAX_PAGE, PAGE_SIZE, Search
from wildtext.server.service import Served, Service, surest_first

router = APIRouter()

# Clients check this field against ROR's list of values, so it is the nearest of ROR's own.
MATCHING_TYPE = "SINGLE SEARCH"

# ROR redirects these to `query`, and drops `format` (ror-api, rorapi/common/views.py).
_OLD_NAMES = ("query.name", "query.names")
_SEARCH_PARAMETERS = {"query", "filter", "page", "all_status", "format", *_OLD_NAMES}

_Ignored = Annotated[str | None, Query(description="Accepted; the answer is the same.")]


@router.get("/organizations")
async def organizations(
    request: Request,
    service: Served,
    affiliation: Annotated[str | None, Query(description="A raw string to match.")] = None,
    query: Annotated[str | None, Query(description="Words of a name, or an identifier.")] = None,
    filter: Annotated[
        str, Query(description="Narrows a query, as in types:education,country.country_code:NZ.")
    ] = "",
    page: Annotated[str, Query(description=f"Which {PAGE_SIZE} records of a query.")] = "1",
    all_status: Annotated[
        str | None, Query(description="Empty or true: include inactive and withdrawn records.")
    ] = None,
    single_search: _Ignored = None,
    multisearch: _Ignored = None,
) -> JSONResponse:
    """Match an affiliation, or search the names, in ROR's response shapes."""
    any_status = all_status is not None and all_status.lower() in ("", "true")
    query = next((request.query_params[n] for n in _OLD_NAMES if n in request.query_params), query)
    if max(len(affiliation or ""), len(query or "")) > MAX_CHARACTERS:
        raise HTTPException(400, f"the string is longer than {MAX_CHARACTERS:,} characters")
    if affiliation is not None:
        return JSONResponse(await _match(service, affiliation, any_status))
    if others := sorted(request.query_params.keys() - _SEARCH_PARAMETERS):
        raise HTTPException(400, f"the parameter {others[0][:100]!r} is not served")
    if not (page.isdecimal() and len(page) < 9 and 1 <= int(page) <= MAX_PAGE):
        raise HTTPException(400, f"'page' must be a number from 1 to {MAX_PAGE}")
    started = time.perf_counter()
    search: Search = request.app.state.search
    answer = await service.queue.run(search.answer, query, filter, any_status, int(page))
    return JSONResponse(answer | {"time_taken": round(1000 * (time.perf_counter() - started))})


@router.get("/organizations/{id:path}")
async def get_organization(
    service: Served, id: Annotated[str, Path(description="With or without its URL prefix.")]
) -> JSONResponse:
    """One record of the registry, in ROR's v2 shape."""
    return JSONResponse(service.record(id))


@router.get("/heartbeat")
async def heartbeat() -> PlainTextResponse:
    """ROR's health check."""
    return PlainTextResponse("OK")


async def _match(service: Service, affiliation: str, any_status: bool) -> dict[str, Any]:
    """At most one item is chosen. A person's correction stands, whatever its record's status."""
    (result,) = await service.match([affiliation])
    corrected = correction_key(affiliation) in service.corrections
    items: list[dict[str, Any]] = []
    for match in surest_first(result):
        record = service.record(match.id)
        if corrected or any_status or record.get("status", "active") == "active":
            sure = match in result.matches and match.confidence >= HIGH_PRECISION
            items.append(
                {
                    "substring": affiliation if corrected else match.evidence or affiliation,
                    "score": match.confidence,
                    "matching_type": MATCHING_TYPE,
                    "chosen": sure and not items,
                    "organization": record,
                }
            )
    return {"number_of_results": len(items), "items": items}
