"""`wildtext products`: audit a catalogue, train on it, and classify new titles."""

from pathlib import Path
from typing import Annotated

import typer

from wildtext.cli.options import Delimiter, Encoding, Header, Input, Out, Sheet, say
from wildtext.common.errors import WildtextError
from wildtext.common.storage import check_model_target, replacing_file

app = typer.Typer(
    help="Find a catalogue's wrong categories, and classify titles.", no_args_is_help=True
)

Text = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column of titles, by name or number.")
]
Label = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column of categories, by name or number.")
]
Fast = Annotated[
    bool, typer.Option("--fast", help="Use n-grams alone: no encoder, and nothing to download.")
]
Encoder = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help="Another sentence-transformers model than MiniLM."),
]
Depth = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Keep the first N levels of paths like 'A > B > C'."),
]
IgnoreNames = Annotated[
    bool, typer.Option("--ignore-names", help="Do not count the categories' names as evidence.")
]

_BATCH = 8192


@app.command()
def audit(
    source: Input,
    text: Text = None,
    label: Label = None,
    out: Out = None,
    summary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The HTML summary, if not beside --out."),
    ] = None,
    fast: Fast = False,
    encoder: Encoder = None,
    depth: Depth = None,
    ignore_names: IgnoreNames = False,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
) -> None:
    """Rank every row by how likely its category is to be wrong, and suggest a better one."""
    from wildtext.common.tables import check_output, table_writer
    from wildtext.products.auditing import audit_catalogue
    from wildtext.products.reading import read_catalogue
    from wildtext.products.summary import write_summary

    check_output(out, inputs=[source])
    summary = _summary_path(summary, out, source)
    layout = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    table, rows, catalogue = read_catalogue(source, text, label, depth, **layout)
    encoder = _choose_encoder(fast, encoder)
    found = audit_catalogue(catalogue, encoder, not ignore_names, seed=0)

    added = ["row", "suspicion", "flagged", "suggested_label"]
    ranking, flagged = found.ranking.tolist(), found.flagged.tolist()
    suspicion, suggested = found.suspicion.round(6).tolist(), found.suggested_labels
    with table_writer(out, table.columns, added=added, inputs=[source]) as write:
        for start in range(0, len(ranking), _BATCH):
            write(
                [
                    [*rows[row], row + 1, suspicion[row], flagged[row], suggested[row] or ""]
                    for row in ranking[start : start + _BATCH]
                ]
            )
    judged = len(catalogue.products.titles)
    say(f"{sum(flagged):,} of {judged:,} rows flagged; about {found.wrong_share:.1%} look wrong.")
    if judged < len(rows):
        say(f"Not judged, for want of a title or a category: {len(rows) - judged:,}.")
    if summary:
        page = write_summary(catalogue, found, Path(table.name).name, encoder)
        with replacing_file(summary) as draft:
            draft.write_text(page, encoding="utf-8", errors="replace")
    say(f"Summary: {summary}" if summary else "For an HTML summary, give --out or --summary.")


@app.command()
def train(
    source: Input,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the model.")],
    text: Text = None,
    label: Label = None,
    fast: Fast = False,
    encoder: Encoder = None,
    depth: Depth = None,
    ignore_names: IgnoreNames = False,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
) -> None:
    """Learn the categories from a catalogue, in spite of its wrong labels."""
    from wildtext.products.estimator import ProductClassifier
    from wildtext.products.reading import read_catalogue

    check_model_target(out)
    layout = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    _, rows, catalogue = read_catalogue(source, text, label, depth, **layout)
    model = ProductClassifier(encoder=_choose_encoder(fast, encoder), use_names=not ignore_names)
    model.fit(catalogue.titles, catalogue.labels).save(out)
    used = len(catalogue.products.titles)
    say(
        f"Learnt {len(model.classes_):,} categories from {used:,} rows, "
        f"of which about {model.wrong_share_:.1%} look wrong. Saved in {out}."
    )
    if used < len(rows):
        say(f"Left out, for want of a title or a category: {len(rows) - used:,}.")


@app.command()
def classify(
    source: Input,
    model: Annotated[Path, typer.Option(metavar="DIR", help="A folder from `products train`.")],
    text: Text = None,
    out: Out = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
) -> None:
    """Give each title a category and a confidence."""
    from wildtext.common.tables import check_output, open_table, table_writer
    from wildtext.products.catalogue import have_words
    from wildtext.products.columns import title_column
    from wildtext.products.estimator import ProductClassifier

    check_output(out, inputs=[source])
    classifier = ProductClassifier.load(model)
    column = title_column(text, "--text", guess=True)
    added = ["predicted_label", "confidence"]
    total = empty = 0
    with (
        open_table(
            source, column, header=header, sheet=sheet, encoding=encoding, delimiter=delimiter
        ) as table,
        table_writer(out, table.columns, added=added, inputs=[source]) as write,
    ):
        for rows in table.batches(_BATCH):
            titles = [row[table.position["title"]] for row in rows]
            labels, confidence = classifier.predict_with_confidence(titles)
            titled = have_words(titles)
            write(
                [
                    [*row, str(label), round(float(sure), 4)] if has_title else [*row, "", 0.0]
                    for row, label, sure, has_title in zip(
                        rows, labels, confidence, titled, strict=True
                    )
                ]
            )
            total, empty = total + len(rows), empty + int((~titled).sum())
    say(f"Classified {total - empty:,} rows" + (f"; no title: {empty:,}." if empty else "."))


def _choose_encoder(fast: bool, named: str | None) -> str | None:
    """A named encoder must load. Without the default one, as when offline, say so and go on."""
    from wildtext.products.embeddings import DEFAULT_ENCODER, load_encoder

    if fast and named:
        raise WildtextError("--fast uses no encoder; leave out --fast or --encoder")
    if fast:
        return None
    try:
        load_encoder(named or DEFAULT_ENCODER)
    except WildtextError as error:
        if named:
            raise
        say(f"Going on as with --fast: {error}")
        return None
    return named or DEFAULT_ENCODER


def _summary_path(named: Path | None, out: Path | None, source: str) -> Path | None:
    from wildtext.products.summary import summary_beside

    path = named
    if path is None and out is not None and out.suffix:
        path = summary_beside(out)
    if path is None:
        return None
    if path.is_dir():
        raise WildtextError(f"{path} is a folder; name a file for the summary")
    if path.resolve() in {Path(other).resolve() for other in (source, out) if other}:
        raise WildtextError(f"the summary would replace {path}; name another with --summary")
    return path
