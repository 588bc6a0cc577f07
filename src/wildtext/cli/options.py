"""Options that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from wildtext.matcher.matcher import Matcher


def _probability(value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise typer.BadParameter("it must be from 0 to 1, such as 0.9")
    return value


Input = Annotated[
    str,
    typer.Argument(
        metavar="INPUT",
        help="CSV, TSV, text, xlsx, JSON, JSON Lines or Parquet; - for standard input.",
    ),
]
TextColumn = Annotated[
    str | None,
    typer.Option("--column", metavar="NAME", help="The column of affiliations, by name or number."),
]
Model = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A matcher's folder, instead of the one from `fetch ror`."),
]
MinConfidence = Annotated[
    float | None,
    typer.Option(metavar="P", callback=_probability, help="Keep only matches at least this sure."),
]
Corrections = Annotated[
    Path | None,
    typer.Option(metavar="TABLE", help="Strings with their right ids; these always win."),
]
Encoder = Annotated[
    bool,
    typer.Option("--encoder/--no-encoder", help="Also match a list of names by their meaning."),
]
Format = Annotated[
    str | None,
    typer.Option(metavar="csv|jsonl", help="The format of standard output; also tsv or json."),
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write a .csv, .tsv, .xlsx, .json, .jsonl or .parquet file."),
]
Header = Annotated[
    bool | None,
    typer.Option("--header/--no-header", help="Whether a row names the columns."),
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Such as cp1251 or shift_jis."),
]
Delimiter = Annotated[
    str | None,
    typer.Option(
        metavar="CHAR",
        help="One character, 'tab', or 'none' for one string a line.",
    ),
]


def say(message: str) -> None:
    """Tell the user something, on standard error so that it never mixes with data."""
    print(message, file=sys.stderr, flush=True)


def load_matcher(model: Path | None) -> "Matcher":
    from wildtext.common.kernels import start_quickly
    from wildtext.matcher.matcher import Matcher

    start_quickly()
    return Matcher.load(model)


def load_corrections(path: Path | None, matcher: "Matcher") -> dict[str, list[str]] | None:
    from wildtext.matcher.tables.corrections import read_corrections

    return None if path is None else read_corrections(path, matcher).ids
