"""`wildtext products`: audit a catalogue, train on it, and classify new titles."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wildtext.cli.options import Delimiter, Encoding, Header, Input, Out, Sheet, say
from wildtext.common.errors import WildtextError
from wildtext.common.storage import check_file_target, check_model_target, replacing_file

if TYPE_CHECKING:
    from wildtext.products.catalogue.catalogue import Catalogue
    from wildtext.products.catalogue.listings import Export
    from wildtext.products.catalogue.reading import Choices

app = typer.Typer(
    help="Find a catalogue's wrong categories, and classify titles.", no_args_is_help=True
)

Text = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column of titles, by name or number.")
]
Label = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column of categories, by name or number.")
]
Brand = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of brands.")]
Also = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="More evidence, such as tags. It may be repeated."),
]
Group = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column that a product's variants share.")
]
Categories = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The allowed categories, one on each line.")
]
Fast = Annotated[
    bool, typer.Option("--fast", help="Use n-grams alone: no encoder, and nothing to download.")
]
Encoder = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help="A sentence-transformers model of your own choice."),
]
Depth = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Keep the first N levels of paths like 'A > B > C'."),
]
IgnoreNames = Annotated[
    bool, typer.Option("--ignore-names", help="Do not count the categories' names as evidence.")
]


@app.command()
def audit(
    source: Input,
    text: Text = None,
    label: Label = None,
    brand: Brand = None,
    also: Also = None,
    group: Group = None,
    categories: Categories = None,
    out: Out = None,
    summary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The HTML summary, if not beside --out."),
    ] = None,
    flag_above: Annotated[
        float,
        typer.Option(metavar="P", min=0, max=1, help="Flag a suspicion above this."),
    ] = 0.5,
    decisions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, help="Earlier decisions, if not beside --out."),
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
    """Rank every product by how likely its category is to be wrong, and suggest a better one."""
    from wildtext.common.tables import check_output
    from wildtext.products.auditing.audit import audit_products, judge
    from wildtext.products.catalogue.reading import Choices
    from wildtext.products.embeddings import choose_encoder, embedder
    from wildtext.products.review.audited import check_no_typed_decisions, write_audited
    from wildtext.products.review.decisions import Subjects, decisions_beside, read_decisions
    from wildtext.products.review.summary import findings, write_summary

    decisions = decisions or decisions_beside(out)
    inputs = [source, *map(str, filter(None, [categories, decisions]))]
    check_output(out, inputs=inputs)
    encoder = _encoder_option(fast, encoder)
    summary = _summary_path(summary, out, inputs)
    made = read_decisions(decisions) if decisions.exists() else []
    choices = Choices(text, label, brand, also or (), group)
    layout = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    export, catalogue = _read(source, choices, depth, categories, layout)
    check_no_typed_decisions(out, export)
    settled = Subjects(export).settled(made)
    encoder = choose_encoder(encoder, catalogue.labelled.titles)
    judgement = judge(catalogue, embedder(encoder), not ignore_names, seed=0)
    found = audit_products(catalogue, judgement, flag_above, settled)

    write_audited(out, source, export, catalogue, found)
    for line in findings(catalogue, found):
        say(line)
    if settled:
        say(f"Not asked again: what {decisions} has settled.")
    if summary:
        page = write_summary(catalogue, found, Path(export.name).name, fast)
        with replacing_file(summary) as draft:
            draft.write_text(page, encoding="utf-8", errors="replace")
    say(f"Summary: {summary}" if summary else "For an HTML summary, give --out or --summary.")


@app.command()
def train(
    source: Input,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the model.")],
    text: Text = None,
    label: Label = None,
    brand: Brand = None,
    also: Also = None,
    group: Group = None,
    categories: Categories = None,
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
    from wildtext.products.catalogue.columns import EvidenceColumns
    from wildtext.products.catalogue.reading import Choices
    from wildtext.products.estimator import KIND, ProductClassifier

    check_model_target(out, KIND)
    choices = Choices(text, label, brand, also or (), group)
    layout = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    _, catalogue = _read(source, choices, depth, categories, layout)
    model = ProductClassifier(encoder=_encoder_option(fast, encoder), use_names=not ignore_names)
    model.learn(catalogue, EvidenceColumns(brand, choices.also)).save(out)
    used, (low, high) = len(set(catalogue.owners)), model.wrong_share_range_
    say(
        f"Learnt {len(model.classes_):,} categories from {used:,} products, "
        f"of which {low:.1%} to {high:.1%} may be misfiled. Saved in {out}."
    )
    if left_out := len(catalogue.products) - used:
        say(f"Left out, for want of a title or a category: {left_out:,}.")


@app.command()
def classify(
    source: Input,
    model: Annotated[Path, typer.Option(metavar="DIR", help="A folder from `products train`.")],
    text: Text = None,
    brand: Brand = None,
    also: Also = None,
    out: Out = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
) -> None:
    """Give each title a category and a confidence."""
    from wildtext.common.tables import check_output, table_writer
    from wildtext.products.catalogue.reading import Choices
    from wildtext.products.catalogue.titles import words
    from wildtext.products.catalogue.unlabelled import open_unlabelled
    from wildtext.products.estimator import ProductClassifier

    check_output(out, inputs=[source])
    classifier = ProductClassifier.load(model)
    choices = Choices(text, brand=brand, also=also or ())
    layout = {"header": header, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    added = ["predicted_label", "confidence"]
    total = empty = 0
    with (
        open_unlabelled(source, choices, classifier.columns_, **layout) as (columns, batches),
        table_writer(out, columns, added=added, inputs=[source]) as write,
    ):
        for batch in batches:
            rows, titles = batch.rows, batch.titles
            labels, confidence = classifier.predict_with_confidence(
                titles, brand=batch.brands, also=batch.details
            )
            answers = [
                [str(label), round(float(sure), 4)] if words(title) else ["", 0.0]
                for title, label, sure in zip(titles, labels, confidence, strict=True)
            ]
            write([[*row, *answer] for row, answer in zip(rows, answers, strict=True)])
            total, empty = total + len(rows), empty + answers.count(["", 0.0])
    say(f"Classified {total - empty:,} rows" + (f"; no title: {empty:,}." if empty else "."))


def _read(
    source: str, choices: "Choices", depth: int | None, listed: Path | None, layout: dict[str, Any]
) -> tuple["Export", "Catalogue"]:
    from wildtext.products.catalogue.allowed import read_categories
    from wildtext.products.catalogue.catalogue import Catalogue
    from wildtext.products.catalogue.reading import read_export

    allowed = read_categories(listed) if listed else []
    export = read_export(source, choices, **layout)
    try:
        catalogue = Catalogue.of_listings(export.listings, export.spelling, depth, allowed)
    except WildtextError as error:
        raise WildtextError(f"{export.name}: {error}") from error
    if export.shop:
        sizes = f"{len(catalogue.products):,} products in {len(export.rows):,} rows"
        say(f"Read as an export of {export.shop}, with {export.read_with}: {sizes}.")
    return export, catalogue


def _encoder_option(fast: bool, named: str | None) -> str | None:
    from wildtext.products.embeddings import AUTO

    if fast and named:
        raise WildtextError("--fast uses no encoder; leave out --fast or --encoder")
    return None if fast else named or AUTO


def _summary_path(named: Path | None, out: Path | None, inputs: list[str]) -> Path | None:
    from wildtext.products.review.summary import summary_beside

    path = named or (summary_beside(out) if out and out.suffix else None)
    if path:
        check_file_target(path, [*inputs, out])
    return path
