"""`wildtext match`, `score` and `cluster`."""

import atexit
import dataclasses
import gc
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wildtext.cli import options
from wildtext.cli.options import say
from wildtext.common.errors import WildtextError

app = typer.Typer()

if TYPE_CHECKING:
    from wildtext.common.tables import Table


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Numba's modules and the remembered results stay alive, so scanning them finds nothing."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000, 50, 50)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_collecting_seldom()
@app.command()
def match(
    source: options.Input,
    column: options.TextColumn = None,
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
    from wildtext.cli.streaming import write_matches
    from wildtext.common.tables import check_output

    check_output(out, format, [source, corrections or source])
    reading = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    with _affiliations(source, column, reading) as table:
        matcher = options.load_matcher(model)
        answer = partial(
            matcher.match,
            min_confidence=min_confidence,
            corrections=options.load_corrections(corrections, matcher, column),
            add_parents=add_parents,
            follow_successors=follow_successors,
        )
        statuses = write_matches(table, answer, out, format)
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

    reading = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    table = read_labelled(labelled, text_column=column, ids_column=ids_column, **reading)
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
    source: options.Input,
    column: options.TextColumn = None,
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

    check_output(out, format, [source])
    reading = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    with _affiliations(source, column, reading) as table:
        matcher = options.load_matcher(model)
        texts = [sys.intern(row[table.position["text"]]) for row in table]
    groups = list(enumerate(matcher.cluster(texts), 1))
    if writes_json(out, format):
        last, rows = "strings", [[n, c.name, c.size, list(c.strings)] for n, c in groups]
    else:
        last, rows = "text", [[n, c.name, c.size, text] for n, c in groups for text in c.strings]
    with table_writer(out, ["cluster", "name", "size", last], format=format) as write:
        write(rows)
    grouped = sum(group.size for _, group in groups)
    say(f"{len(texts):,} row(s), {grouped:,} of them in {len(groups):,} group(s)")


@contextmanager
def _affiliations(source: str, column: str | None, reading: dict[str, Any]) -> Iterator["Table"]:
    from wildtext.common.tables import open_table
    from wildtext.matcher.tables.columns import affiliation_column

    if source == "-" and sys.stdin.isatty():
        say("Type one affiliation a line, then Ctrl-D.")
    elif " " in source and "/" not in source and not _could_be_file(source):
        raise WildtextError(
            f"{source[:80]}: no such file; to match a string, run: echo '...' | wildtext match -"
        )
    with open_table(source, affiliation_column(column), **reading) as table:
        if column is None and len(table.columns) > 1:
            say(f"Reading the column {table.columns[table.position['text']]!r}")
        yield table


def _could_be_file(source: str) -> bool:
    return len(source) < 200 and (Path(source).exists() or Path(source).suffix[1:].isalnum())
