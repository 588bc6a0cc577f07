"""`wildtext products review` and `apply`: from an audit to the shop's corrected file."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wildtext.cli.options import Delimiter, Encoding, Header, Input, Sheet, say
from wildtext.cli.serving import Port, listen, run, url_of
from wildtext.common.errors import WildtextError

app = typer.Typer()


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
    """Accept, reject or change an audit's suggestions on a page."""
    with listen("127.0.0.1", port) as listener:
        from wildtext.common.tables import check_output
        from wildtext.products.review.decisions import Review, decisions_beside
        from wildtext.products.review.suspects import read_audited
        from wildtext.server.review.products import create_app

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
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file for your shop to import.")],
    whole: Annotated[
        bool, typer.Option("--whole", help="Write a full copy of INPUT, not just what changes.")
    ] = False,
    categories: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Shopify's or Google's list of categories."),
    ] = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
) -> None:
    """Write the file that moves the decided products in your shop, and say how to import it."""
    from wildtext.products.catalogue.allowed import read_categories
    from wildtext.products.review.applying import apply_decisions
    from wildtext.products.review.outcome import describe

    if categories and categories.resolve() == out.resolve():
        raise WildtextError(f"{out} is also an input; write to another file")
    allowed = read_categories(categories) if categories else []
    layout = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    for line in describe(apply_decisions(source, decisions, out, whole, allowed, **layout), out):
        say(line)
