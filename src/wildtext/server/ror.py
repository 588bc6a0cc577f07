"""ROR's affiliation endpoint, so that its clients need only a new base URL."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query
from fastapi.responses import JSONResponse, PlainTextResponse

from wildtext.matcher.matcher import HIGH_PRECISION, MAX_CHARACTERS
from wildtext.server.service import Served, surest_first

router = APIRouter()

# Clients check this field against ROR's list of values, so it is the nearest of ROR's own.
MATCHING_TYPE = "SINGLE SEARCH"

_Ignored = Annotated[str | None, Query(description="Accepted; the answer is the same.")]


@router.get("/organizations")
async def match_affiliation(
    service: Served,
    affiliation: Annotated[str | None, Query(description="The raw string.")] = None,
    all_status: Annotated[
        str | None, Query(description="Empty or true: include inactive and withdrawn records.")
    ] = None,
    single_search: _Ignored = None,
    multisearch: _Ignored = None,
) -> JSONResponse:
    """Match one string, in ROR's response shape. At most one item is chosen."""
    if affiliation is None:
        raise HTTPException(400, "'affiliation' is missing; ROR's other searches are not served")
    (result,) = await service.match([affiliation])
    if result.status == "too_long":
        raise HTTPException(400, f"'affiliation' is longer than {MAX_CHARACTERS:,} characters")
    any_status = all_status is not None and all_status.lower() in ("", "true")
    items: list[dict[str, Any]] = []
    for match in surest_first(result):
        record = service.record(match.id)
        if any_status or record.get("status", "active") == "active":
            sure = match in result.matches and match.confidence >= HIGH_PRECISION
            items.append(
                {
                    "substring": match.evidence or affiliation,
                    "score": match.confidence,
                    "matching_type": MATCHING_TYPE,
                    "chosen": sure and not items,
                    "organization": record,
                }
            )
    return JSONResponse({"number_of_results": len(items), "items": items})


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
