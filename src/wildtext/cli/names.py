"""Commands for your own labelled names."""

from pathlib import Path
from typing import Annotated

import typer

from wildtext.cli.options import Delimiter, Encoding, Header, Out, Sheet, say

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
    from wildtext.matcher.train import commands

    layout = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    training = commands.train(
        labelled, out, column=column, ids=ids, registry=registry, report=report, **layout
    )
    for line in training.lines():
        say(line)
    if len(training.conflicts):
        say(f"Conflicts: {out / commands.CONFLICTS}")
    say(f"Saved the matcher in {out}" + (f", and the report in {report}" if report else ""))


@app.command()
def audit(
    labelled: Annotated[
        str, typer.Argument(metavar="LABELLED", help="A table of strings with their labels.")
    ],
    column: Strings = None,
    ids: Labels = None,
    out: Out = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
) -> None:
    """Rank labelled names by how likely each label is to be wrong, and suggest a better one."""
    from wildtext.common.tables import check_output, table_writer
    from wildtext.matcher.train.reading import Layout
    from wildtext.matcher.train.suspects import find_suspects

    check_output(out, inputs=[labelled])
    layout = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    with Layout(column, ids, layout).open(labelled) as table:
        pairs = list(table.labelled())
    suspects = find_suspects([row for _, row in pairs])
    added = suspects.columns()
    findings = list(zip(*added.values(), strict=True))
    with table_writer(out, table.columns, added=list(added), inputs=[labelled]) as write:
        write([[*pairs[row][0], *findings[row]] for row in suspects.ranking])
    judged = len(pairs) - suspects.unjudged.total()
    share = suspects.suspicion.sum() / judged
    say(f"{suspects.flagged.sum():,} of {judged:,} rows flagged; about {share:.1%} look wrong.")
    for reason, count in suspects.unjudged.items():
        say(f"Not judged: {count:,} row(s) {reason}.")
