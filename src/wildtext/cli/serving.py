"""`wildtext serve`."""

import ipaddress
import socket
from typing import Annotated

import typer

from wildtext.cli import options
from wildtext.cli.options import say
from wildtext.common.errors import WildtextError, import_extra

app = typer.Typer()


@app.command()
def serve(
    model: options.Model = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 opens the server to other machines.")
    ] = "127.0.0.1",
    corrections: options.Corrections = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="A site whose pages may call the server; repeatable."),
    ] = None,
) -> None:
    """Serve a review page, ROR's affiliation API and OpenRefine's."""
    import_extra("fastapi", "serve")
    import_extra("uvicorn", "serve")
    from wildtext.server.app import create_app, create_server

    with _listen(host, port) as listener:
        matcher = options.load_matcher(model)
        fixes = options.load_corrections(corrections, matcher)
        origins = [origin.rstrip("/") for origin in allow_origin or ()]
        server = create_server(create_app(matcher, fixes, origins))
        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback:
            say("note: the server has no passwords, and other machines can reach this address")
        shown = f"[{address}]" if ":" in address else address
        say(f"Serving on http://{shown}:{port} (Ctrl-C stops it)")
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        reason = str(error.strerror).split(" (")[0]
        raise WildtextError(
            f"cannot listen on {host}:{port}: {reason}; choose another --port or --host"
        ) from error
    # Connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
