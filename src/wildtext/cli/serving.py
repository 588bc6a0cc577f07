"""`wildtext serve`."""

import hashlib
import ipaddress
import socket
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wildtext.cli import options
from wildtext.cli.options import say
from wildtext.common.errors import WildtextError, import_extra

if TYPE_CHECKING:
    from fastapi import FastAPI

app = typer.Typer()

Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")]


@app.command()
def serve(
    model: options.Model = None,
    port: Port = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 opens the server to other machines.")
    ] = "127.0.0.1",
    corrections: options.Corrections = None,
    review: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Log the page's decisions in this CSV file."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name that clients call the server; repeatable."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="A site whose pages may call the server; repeatable."),
    ] = None,
) -> None:
    """Serve a review page, ROR's API and OpenRefine's."""
    with listen(host, port) as listener:
        from wildtext.server.app import create_app
        from wildtext.server.review.migration import log_path

        matcher = options.load_matcher(model)
        fixes = options.load_corrections(corrections, matcher)
        hosts = [host, *(allow_host or ())]
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            say("note: the server has no passwords, and other machines can reach this address")
            hosts.append(socket.gethostname())
        origins = [origin.rstrip("/") for origin in allow_origin or ()]
        review = review or _review_file(model)
        application = create_app(matcher, review, fixes, hosts, origins)
        say(f"Decisions made on the page are kept in {log_path(review)}")
        run(application, listener)


def listen(host: str, port: int) -> socket.socket:
    """Take the port first, so that a taken one is refused before anything slow is loaded."""
    import_extra("fastapi", "serve")
    import_extra("uvicorn", "serve")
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


def run(application: "FastAPI", listener: socket.socket) -> None:
    from wildtext.server.web import create_server

    say(f"Serving on {url_of(listener)} (Ctrl-C stops it)")
    create_server(application).run([listener])


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _review_file(model: Path | None) -> Path:
    """One for each model's folder, in a folder that only this user can read."""
    from platformdirs import user_data_path

    from wildtext.matcher.model.location import default_model_folder
    from wildtext.server.review.migration import log_path

    folder = (model or default_model_folder()).resolve()
    digest = hashlib.sha256(bytes(folder)).hexdigest()[:12]
    reviews = user_data_path("wildtext") / "reviews"
    with suppress(OSError):  # a server that only answers the API may have no home to write to
        reviews.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Release 6915424 wrote a database of this name, and its log is named after it.
    old = reviews / f"{digest}.sqlite"
    return old if old.exists() or log_path(old).exists() else old.with_suffix(".csv")
