"""What both servers share: the guards, the shape of a refusal, the page's files, and uvicorn."""

from collections.abc import Sequence
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from wildtext.common.errors import WildtextError
from wildtext.common.version import __version__
from wildtext.server import guards, limits

_LOOPBACK_ORIGIN = r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?"
_REFUSALS = HTTPException, WildtextError, ValidationError, RequestValidationError, ClientDisconnect


def guarded_app(hosts: Sequence[str] = (), origins: Sequence[str] | None = None) -> FastAPI:
    """An application without routes. With `origins`, those sites and loopback ones may call it."""
    app = FastAPI(title="wildtext", version=__version__, docs_url=None, redoc_url=None)
    app.mount("/static", StaticFiles(packages=[("wildtext.server", "static")]))
    for kind in _REFUSALS:
        app.add_exception_handler(kind, _refuse)
    app.add_exception_handler(Exception, _apologise)
    app.add_middleware(limits.Gate)
    if origins is not None:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_origin_regex=_LOOPBACK_ORIGIN,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
        )
    app.add_middleware(guards.KnownHosts, names=hosts)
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


async def _apologise(_: Request, error: Exception) -> JSONResponse:
    # uvicorn prints the traceback and closes the connection, so the client must not reuse it.
    reason = "this request failed; the server's terminal says why"
    return limits.error_response(HTTPException(500, reason, {"Connection": "close"}))
