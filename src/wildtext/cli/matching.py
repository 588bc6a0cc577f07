"""`wildtext match`, `score` and `cluster`."""

import dataclasses
import json
import sys
from functools import partial
from typing import Annotated, Any

import typer

from wildtext.cli import options
from wildtext.cli.affiliations import open_affiliations
from wildtext.cli.options import say

app = typer.Typer()


def _separator(typed: str | None) -> str | None:
    if typed == "":
        raise typer.BadParameter("it needs a separator, such as ';'")
    return {"\\n": "\n", "\\t": "\t", "tab": "\t"}.get(typed or "", typed)


Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...", help="Tables or bibliographic exports; - for standard input."
    ),
]
TextColumns = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A column of affiliations, by name or number; repeatable."),
]
Split = Annotated[
    str | None,
    typer.Option(
        metavar="SEPARATOR", callback=_separator, help="What separates addresses in a cell."
    ),
]


@app.command()
def match(
    sources: Inputs,
    column: TextColumns = None,
    city: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A column of cities, as evidence.")
    ] = None,
    country: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A column of countries, as evidence.")
    ] = None,
    split: Split = None,
    model: options.Model = None,
    format: options.Format = None,
    out: options.Out = None,
    min_confidence: options.MinConfidence = None,
    corrections: options.Corrections = None,
    add_parents: Annotated[
        bool, typer.Option("--add-parents", help="Also give each match's parent institutions.")
    ] = False,
    follow_successors: Annotated[
        bool,
        typer.Option("--follow-successors", help="Give a closed institution's successor instead."),
    ] = False,
    header: options.Header = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
) -> None:
    """Find the institutions that each affiliation names."""
    from wildtext.common.tables import check_output
    from wildtext.matcher.tables.addresses import AddressColumns
    from wildtext.matcher.tables.answers import CORRECTED, EDITED
    from wildtext.matcher.tables.columns import ADDED_COLUMNS
    from wildtext.matcher.tables.corrections import Corrections, read_corrections
    from wildtext.matcher.tables.overwriting import OldOutput, corrects_in_place
    from wildtext.matcher.tables.streaming import RowMatcher, write_matches

    in_place = corrects_in_place(corrections, out)
    check_output(out, format, [*sources, *([corrections] if corrections and not in_place else [])])
    reading: dict[str, Any] = {
        "header": header,
        "sheet": sheet,
        "encoding": encoding,
        "delimiter": delimiter,
    }
    with open_affiliations(sources, column or [], city, country, **reading) as table:
        matcher = options.load_matcher(model)
        columns = AddressColumns.of(table, split)
        find_columns = partial(columns.moved, table.columns)
        fixes = (
            read_corrections(corrections, matcher, find_columns) if corrections else Corrections()
        )
        old = OldOutput(out, ADDED_COLUMNS, matcher, fixes, find_columns)
        answer = RowMatcher(
            matcher,
            columns,
            fixes.ids,
            min_confidence=min_confidence,
            add_parents=add_parents,
            follow_successors=follow_successors,
        )
        statuses = write_matches(table, answer, out, format, old, EDITED if in_place else CORRECTED)
    counts = "".join(f", {count:,} {status}" for status, count in sorted(statuses.items()))
    say(f"{statuses.total():,} row(s){counts}" + (f"; wrote {out}" if out else ""))


@app.command()
def score(
    labelled: Annotated[
        str, typer.Argument(metavar="LABELLED", help="A table of strings and their right ids.")
    ],
    column: options.TextColumn = None,
    ids_column: Annotated[
        str | None, typer.Option("--ids", metavar="NAME", help="The column of right ids.")
    ] = None,
    model: options.Model = None,
    min_confidence: options.MinConfidence = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    header: options.Header = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
) -> None:
    """Measure precision, recall and F1 on labelled strings."""
    from wildtext.matcher.tables import scoring
    from wildtext.registry.labelled import read_labelled

    reading: dict[str, Any] = {
        "header": header,
        "sheet": sheet,
        "encoding": encoding,
        "delimiter": delimiter,
    }
    table = read_labelled(labelled, text_column=column, ids_column=ids_column, **reading)
    table = scoring.without_total(table)
    matcher = options.load_matcher(model)
    if ids_column is None:
        scoring.check_labels(matcher, table)
    figures = dataclasses.asdict(scoring.score(matcher, table, min_confidence))
    if as_json:
        typer.echo(json.dumps(figures))
        return
    for name, value in figures.items():
        typer.echo(f"{name:<20}{value:.4f}" if isinstance(value, float) else f"{name:<20}{value}")


@app.command()
def cluster(
    sources: Inputs,
    column: TextColumns = None,
    split: Split = None,
    model: options.Model = None,
    format: options.Format = None,
    out: options.Out = None,
    header: options.Header = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
) -> None:
    """Group unmatched strings that name the same unknown institution."""
    from wildtext.common.tables import check_output, table_writer, writes_json
    from wildtext.matcher.tables.addresses import AddressColumns

    check_output(out, format, sources)
    reading: dict[str, Any] = {
        "header": header,
        "sheet": sheet,
        "encoding": encoding,
        "delimiter": delimiter,
    }
    with open_affiliations(sources, column or [], **reading) as table:
        matcher = options.load_matcher(model)
        addresses = AddressColumns.of(table, split).addresses
        texts = [sys.intern(str(text)) for row in table for text, _, _ in addresses(row)]
    groups = list(enumerate(matcher.cluster(texts), 1))
    if writes_json(out, format):
        last, rows = "strings", [[n, c.name, c.size, list(c.strings)] for n, c in groups]
    else:
        last, rows = "text", [[n, c.name, c.size, text] for n, c in groups for text in c.strings]
    with table_writer(out, ["cluster", "name", "size", last], format=format) as write:
        write(rows)
    grouped = sum(group.size for _, group in groups)
    say(f"{len(texts):,} string(s), {grouped:,} of them in {len(groups):,} group(s)")
