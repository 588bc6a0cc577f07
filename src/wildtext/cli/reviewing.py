"""`wildtext products review` and `apply`: from an audit to the shop's corrected file."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wildtext.cli.options import Delimiter, Encoding, Header, Input, Sheet, say
from wildtext.cli.serving import Port, listen, run, url_of

app = typer.Typer()

_LEFT_OUT_SHOWN = 20


@app.command()
def review(
    audited: Annotated[
        Path, typer.Argument(metavar="AUDITED", help="What `products audit` wrote.")
    ],
    decisions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where decisions are kept, if not beside AUDITED."),
    ] = None,
    port: Port = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Accept, reject or change an audit's suggestions on a page, by keyboard."""
    with listen("127.0.0.1", port) as listener:
        from wildtext.common.tables import check_output
        from wildtext.products.review.decisions import Review, decisions_beside
        from wildtext.products.review.suspects import read_audited
        from wildtext.server.catalogue import create_app

        found = read_audited(audited)
        decisions = decisions or decisions_beside(audited)
        check_output(decisions, inputs=[audited])
        kept = Review(audited, decisions)
        say(f"Decisions are kept in {decisions}; it has {len(kept.log.current()):,}.")
        if browser and sys.stderr.isatty():
            typer.launch(url_of(listener))
        run(create_app(found, audited.name, kept), listener)


@app.command()
def apply(
    source: Input,
    decisions: Annotated[Path, typer.Option(metavar="FILE", help="What `products review` kept.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The corrected copy of INPUT.")],
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
) -> None:
    """Write your export again, with only the accepted categories changed."""
    from wildtext.products.review.applying import apply_decisions

    layout = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    done = apply_decisions(source, decisions, out, **layout)
    say(f"Moved {done.products:,} product(s): {done.cells:,} cell(s) of {done.column!r} in {out}.")
    if done.done_before:
        say(f"Already as decided: {done.done_before:,}.")
    if done.left_out:
        say(f"Left alone, as gone or changed since the review: {len(done.left_out):,}")
    for made in done.left_out[:_LEFT_OUT_SHOWN]:
        say(f"  {made.product_title[:80]!r}")
