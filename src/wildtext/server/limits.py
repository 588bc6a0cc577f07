"""What the server takes on, and the gate that turns the rest away."""

import asyncio
from typing import Annotated, TypeVar

from pydantic import Field
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BATCH = 1_000
MAX_BODY_BYTES = 4_000_000
MAX_REQUESTS = 128
BODY_SECONDS = 30.0

# The page sends whole files, so it has its own allowance.
MAX_PAGE_STRINGS = 20_000
MAX_PAGE_ROWS = 500_000
MAX_PAGE_FILES = 5_000
MAX_PAGE_BODY_BYTES = 64_000_000
MAX_PAGE_REQUESTS = 2
_FILE_ROUTES = ("/page/strings", "/page/result")

# Describing every fault in a list of a million would cost far more than refusing it at the first.
T = TypeVar("T")
Items = Annotated[list[T], Field(fail_fast=True)]


def check_batch(size: int) -> None:
    if size > MAX_BATCH:
        raise HTTPException(413, f"a batch may hold at most {MAX_BATCH:,} strings")


def error_response(error: HTTPException) -> JSONResponse:
    """Every refusal has ROR's shape, so that its clients can show it."""
    return JSONResponse({"errors": [error.detail]}, error.status_code, error.headers)


class Gate:
    """Bounds the requests in progress, and the size and duration of each one's body."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._in_progress = {"api": 0, "page": 0}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] == "/health":
            await self._app(scope, receive, send)
            return
        lane, most_requests, most_bytes = (
            ("page", MAX_PAGE_REQUESTS, MAX_PAGE_BODY_BYTES)
            if scope["path"] in _FILE_ROUTES
            else ("api", MAX_REQUESTS, MAX_BODY_BYTES)
        )
        if self._in_progress[lane] >= most_requests:
            busy = HTTPException(503, "the server is busy; try again", {"Retry-After": "1"})
            await error_response(busy)(scope, receive, send)
            return
        self._in_progress[lane] += 1
        try:
            await self._app(scope, _bounded(scope, receive, most_bytes), send)
        finally:
            self._in_progress[lane] -= 1


def _bounded(scope: Scope, receive: Receive, most_bytes: int) -> Receive:
    declared = int(Headers(scope=scope).get("content-length", 0))
    deadline = asyncio.get_running_loop().time() + BODY_SECONDS
    too_large = f"the request's body is larger than {most_bytes:,} bytes"
    received, complete = 0, False

    async def bounded() -> Message:
        nonlocal received, complete
        if complete:
            return await receive()
        if declared > most_bytes:
            raise HTTPException(413, too_large)
        try:
            async with asyncio.timeout_at(deadline):
                message = await receive()
        except TimeoutError as error:
            slow = f"the request's body took more than {BODY_SECONDS:g} seconds"
            raise HTTPException(408, slow, {"Connection": "close"}) from error
        received += len(message.get("body", b""))
        complete = not message.get("more_body")
        if received > most_bytes:
            raise HTTPException(413, too_large)
        return message

    return bounded
