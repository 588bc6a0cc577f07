"""Commands for your own labelled names."""

from pathlib import Path
from typing import Annotated

import typer

from wildtext.cli.options import Delimiter, Encoding, Header, Sheet, say

app = typer.Typer()

Strings = Annotated[
    str | None,
    typer.Option("--column", metavar="NAME", help="The column of strings, by name or number."),
]
Labels = Annotated[
    str | None,
    typer.Option("--ids", metavar="NAME", help="The column of labels, by name or number."),
]


@app.command()
def train(
    labelled: Annotated[
        list[str],
        typer.Argument(metavar="LABELLED...", help="Tables of strings with their labels."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the matcher.")],
    column: Strings = None,
    ids: Labels = None,
    registry: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The classes, if the labels are ids of a registry."),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Show the worst classes, and each threshold."),
    ] = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
) -> None:
    """Learn a matcher from your own labelled names: employers, schools, products or any others."""
    from wildtext.matcher.matcher import Matcher
    from wildtext.matcher.train import commands

    layout = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    training = commands.train(
        labelled, out, column=column, ids=ids, registry=registry, report=report, **layout
    )
    # The first use on a machine compiles the search code; better here than in `match`.
    Matcher.load(out).match(["a"])
    for line in training.lines():
        say(line)
    if len(training.conflicts):
        say(f"Conflicts: {out / commands.CONFLICTS}")
    say(f"Saved the matcher in {out}" + (f", and the report in {report}" if report else ""))
