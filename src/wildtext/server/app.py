"""The application behind `wildtext serve`, and its own batch route."""

from collections.abc import Sequence
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from wildtext.matcher.matcher import Corrections, Matcher
from wildtext.matcher.results import Result
from wildtext.server import limits, reconcile, ror
from wildtext.server.limits import Items
from wildtext.server.pages import render
from wildtext.server.review.affiliations import review_routes
from wildtext.server.review.decisions import AffiliationReview
from wildtext.server.search import Search
from wildtext.server.service import Served, Service
from wildtext.server.web import guarded_app

router = APIRouter()


class MatchRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    strings: Items[str | None] = Field(description="The affiliations; null counts as empty.")
    min_confidence: float | None = Field(
        default=None, ge=0, le=1, description="Keep only matches at least this sure."
    )
    add_parents: bool = Field(default=False, description="Also give each match's parents.")
    follow_successors: bool = Field(
        default=False, description="Give a closed institution's successor instead."
    )


class MatchResponse(BaseModel):
    results: list[Result]


_MATCH_BODY = {"content": {"application/json": {"schema": MatchRequest.model_json_schema()}}}


@router.post("/match", response_model=MatchResponse, openapi_extra={"requestBody": _MATCH_BODY})
async def match(request: Request, service: Served) -> JSONResponse:
    """Match a batch. The answer lists one result a string, as in JSON Lines output."""
    # Parsed here, not by FastAPI, for pydantic's bound on nesting and any content type.
    asked = MatchRequest.model_validate_json(await request.body())
    options = asked.model_dump(exclude={"strings"}, exclude_defaults=True)
    results = await service.match([text or "" for text in asked.strings], request, **options)
    return JSONResponse({"results": [result.to_dict() for result in results]})


@router.get("/health")
async def health(request: Request) -> JSONResponse:
    """Answers while the server is up, however busy it is."""
    return JSONResponse({"status": "ok", "version": request.app.version})


@router.get("/docs", include_in_schema=False)
async def docs(request: Request) -> HTMLResponse:
    # FastAPI's own page loads its scripts from the internet.
    return render("docs.html", api=request.app.openapi(), limits=limits)


def create_app(
    matcher: Matcher,
    decisions: Path,
    corrections: Corrections | None = None,
    hosts: Sequence[str] = (),
    origins: Sequence[str] = (),
) -> FastAPI:
    """`decisions` is where the review page keeps its log."""
    app = guarded_app(hosts, origins)
    app.state.service = service = Service(matcher, corrections or {})
    app.state.search = Search(matcher)
    app.include_router(router)
    app.include_router(ror.router, prefix="/v2")
    app.include_router(ror.router, include_in_schema=False)
    app.include_router(reconcile.router)
    app.include_router(review_routes(service, AffiliationReview(service, decisions)))
    return app
