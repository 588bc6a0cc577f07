"""The web application, and the server that runs it."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from wildtext.common.errors import WildtextError
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.results import Result
from wildtext.server import limits, reconcile, review, ror
from wildtext.server.limits import Items
from wildtext.server.pages import render
from wildtext.server.service import Served, Service

_LOOPBACK_ORIGIN = r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?"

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
    results = await service.match([text or "" for text in asked.strings], **options)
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
    corrections: Mapping[str, Sequence[str]] | None = None,
    origins: Sequence[str] = (),
) -> FastAPI:
    app = FastAPI(title="wildtext", version=version("wildtext"), docs_url=None, redoc_url=None)
    app.state.service = Service(matcher, corrections)
    app.include_router(router)
    app.include_router(ror.router, prefix="/v2")
    app.include_router(ror.router, include_in_schema=False)
    app.include_router(reconcile.router)
    app.include_router(review.router)
    app.mount("/static", StaticFiles(packages=[("wildtext.server", "static")]))
    for kind in (
        HTTPException,
        WildtextError,
        ValidationError,
        RequestValidationError,
        ClientDisconnect,
    ):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(limits.Gate)
    # OpenRefine's page calls from another port. Any other page could read a private registry.
    app.add_middleware(
        CORSMiddleware,
        allow_origins=origins,
        allow_origin_regex=_LOOPBACK_ORIGIN,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
    )
    return app


def create_server(app: FastAPI) -> uvicorn.Server:
    # h11, unlike httptools, bounds the request line and headers. No log keeps users' strings.
    config = uvicorn.Config(
        app, http="h11", ws="none", log_level="warning", timeout_graceful_shutdown=5
    )
    return uvicorn.Server(config)


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, ValidationError | RequestValidationError):
        first: Any = error.errors()[0]
        where = ".".join(map(str, first["loc"]))[:100] or "the request"
        error = HTTPException(422, f"{where}: {first['msg']}")
    if not isinstance(error, HTTPException):
        error = HTTPException(400, str(error))
    return limits.error_response(error)
