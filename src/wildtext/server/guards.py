"""Who may ask: the hosts that the server answers to, and routes that only its page may use."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from fastapi import Depends, Request
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from wildtext.server.limits import error_response

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}


class KnownHosts:
    """Refuses other names, through which a web page could reach the server by DNS rebinding."""

    def __init__(self, app: ASGIApp, names: Sequence[str]) -> None:
        self._app = app
        self._names = _LOOPBACK | set(filter(None, map(host_name, names)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            asked = host_name(Headers(scope=scope).get("host", "localhost"))
            own_address = scope["server"][0]
            if asked not in self._names and asked != own_address:
                reason = f"the server does not answer to {asked[:100]!r}; see --allow-host"
                await error_response(HTTPException(400, reason))(scope, receive, send)
                return
        await self._app(scope, receive, send)


def host_name(written: str) -> str:
    """The name in a Host header or a URL; empty if there is none."""
    if written.count(":") > 1 and not set("[/") & set(written):
        written = f"[{written}]"
    try:
        name = urlsplit(written if "://" in written else f"//{written}").hostname
    except ValueError:
        return ""
    return (name or "").removesuffix(".")


async def _from_our_page(request: Request) -> None:
    headers = request.headers
    if "sec-fetch-site" in headers:
        ours = headers["sec-fetch-site"] == "same-origin"
    else:
        # Over plain HTTP on a network, browsers send only the origin.
        ours = "origin" not in headers or headers["origin"].partition("://")[2] == headers["host"]
    if not ours:
        raise HTTPException(403, "this route serves the review page only")


OWN_PAGE = [Depends(_from_our_page)]
