"""Commands for your own names: `train`, `audit` and `dedupe`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from wildtext.cli.options import (
    Delimiter,
    Encoder,
    Encoding,
    Format,
    Header,
    MinConfidence,
    Out,
    Sheet,
    say,
)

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
        typer.Option(metavar="FILE", help="The classes: a list, a registry or a matcher's folder."),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Show the worst classes, and each threshold."),
    ] = None,
    encoder: Encoder = True,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
) -> None:
    """Learn a matcher from your own labelled names: employers, schools, products or any others."""
    from wildtext.matcher.train import commands

    layout = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    training = commands.train(
        labelled,
        out,
        column=column,
        ids=ids,
        registry=registry,
        report=report,
        encoder=encoder,
        **layout,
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
    from wildtext.matcher.train.reading import LabelledLayout
    from wildtext.matcher.train.suspects import find_suspects

    check_output(out, inputs=[labelled])
    layout = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    with LabelledLayout(column, ids, layout).open(labelled) as table:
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


@app.command()
def dedupe(
    sources: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Tables of names; - for standard input.")
    ],
    column: Strings = None,
    min_confidence: MinConfidence = None,
    out: Out = None,
    format: Format = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
) -> None:
    """Group the names that are one entity, and choose a canonical name for each group."""
    from wildtext.common.tables import Column, check_output, join_tables, open_table, table_writer
    from wildtext.matcher.cluster.dedupe import NAME_HEADERS, Duplicate, find_duplicates

    check_output(out, format, sources)
    wanted = Column("text", column, NAME_HEADERS, option="--column", guess=True)
    layout: dict[str, Any] = {
        "header": header,
        "sheet": sheet,
        "encoding": encoding,
        "delimiter": delimiter,
    }
    with ExitStack() as stack:
        tables = [
            stack.enter_context(open_table(s, wanted, **layout)) for s in dict.fromkeys(sources)
        ]
        table = join_tables(tables, "source_file")
        rows, at = list(table), table.position["text"]
    if column is None and len(table.columns) > 1:
        say(f"Reading the column {table.columns[at]!r}")
    found = find_duplicates([row[at] for row in rows], min_confidence)
    added = Duplicate._fields
    with table_writer(out, table.columns, added=added, format=format, inputs=sources) as write:
        write([[*row, *duplicate] for row, duplicate in zip(rows, found, strict=True)])
    clusters = len({duplicate.cluster for duplicate in found})
    skipped = sum(duplicate.confidence is None for duplicate in found)
    note = f"; {skipped:,} empty or too long, each left alone" * bool(skipped)
    say(
        f"{len(rows):,} row(s) in {clusters:,} cluster(s){note}" + (f"; wrote {out}" if out else "")
    )
