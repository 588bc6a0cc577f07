"""`wildtext fetch` and `wildtext index`."""

from enum import StrEnum
from itertools import chain, count
from pathlib import Path
from typing import Annotated

import typer

from wildtext.cli.options import Encoder, say
from wildtext.common.errors import WildtextError

app = typer.Typer()

Examples = Annotated[
    Path | None,
    typer.Option(metavar="TABLE", help="Strings with their ids, to learn spellings from."),
]


class Download(StrEnum):
    ror = "ror"
    corpus = "corpus"
    benchmark = "benchmark"
    pricerunner = "pricerunner"


@app.command()
def fetch(
    what: Annotated[Download, typer.Argument(metavar="WHAT")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For ror, the model's folder; else the file's folder."),
    ] = None,
    examples: Examples = None,
    base_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL", envvar="WILDTEXT_BASE_URL", help="A mirror to use for the usual host."
        ),
    ] = None,
) -> None:
    """Download ROR and build the default matcher, or sample data.

    `corpus` is real labelled strings for `wildtext run --env=public`, saved in data/01_raw.
    `benchmark` is the labelled set for `wildtext score`, and `pricerunner` a catalogue for
    `wildtext products`; both are saved in the current folder.
    """
    from platformdirs import user_cache_path

    from wildtext.matcher.model.location import default_model_folder
    from wildtext.products.study.downloads import fetch_pricerunner
    from wildtext.registry import downloads as public

    if what is Download.ror:
        model = out or default_model_folder()
        _check_target(model, examples)
        dump, release = public.fetch_ror(user_cache_path("wildtext"), base_url)
        say(f"Building the matcher from {release}")
        _build([dump], examples, None, model)
    elif examples is not None:
        raise WildtextError("--examples goes with `fetch ror` only")
    elif what is Download.corpus:
        from wildtext.registry.public_corpus import fetch_corpus

        path, counts = fetch_corpus(
            out or Path("data/01_raw"), user_cache_path("wildtext"), base_url
        )
        say(", ".join(f"{n:,} {what}" for what, n in counts.items()))
        typer.echo(path)
        say(
            "Next: wildtext run --env=public"
            + (f" --params sources.mentions={path}" if out else "")
        )
    else:
        save = public.fetch_benchmark if what is Download.benchmark else fetch_pricerunner
        typer.echo(save(out or Path(), base_url))


@app.command()
def index(
    registries: Annotated[
        list[Path],
        typer.Argument(
            metavar="REGISTRY...",
            help="A ROR dump, OpenAlex or MAG institutions, or your own list of names.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the matcher.")],
    examples: Examples = None,
    trees: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Trees from `python -m wildtext.matcher.retrain`."),
    ] = None,
    encoder: Encoder = True,
) -> None:
    """Build a matcher over any list of names, or over registries such as ROR and your own units."""
    _check_target(out, *registries, examples, trees)
    _build(registries, examples, trees, out, encoder)


def _check_target(out: Path, *inputs: Path | None) -> None:
    from wildtext.common.storage import check_model_target
    from wildtext.matcher.model.stored import KIND

    check_model_target(out, KIND)
    for path in filter(None, inputs):
        if str(path) != "-" and not path.exists():
            raise WildtextError(f"{path}: no such file")


def _build(
    registries: list[Path],
    examples: Path | None,
    trees: Path | None,
    out: Path,
    encoder: bool = True,
) -> None:
    from wildtext.common.tables import table_writer
    from wildtext.matcher.matcher import Matcher

    matcher = Matcher.build(registries, examples, trees, encoder=encoder)
    matcher.save(out.resolve())
    # The first use on a machine compiles the search code; better here than in `match`.
    Matcher.load(out).match(matcher.registry["name"][:20])
    counts = [f"{n:,} {what.replace('_', ' ')}" for what, n in matcher.summary.items() if n]
    release = f" (ROR {matcher.ror_release})" if matcher.ror_release else ""
    say(f"Saved the matcher in {out}{release}: {', '.join(counts)}")
    if matcher.encoder:
        say(f"It matches by meaning too, and needs the encoder {matcher.encoder} wherever it runs")
    if len(doubted := matcher.doubted_examples):
        path = _free_name(out / "doubted_examples.csv")
        with table_writer(path, doubted.column_names) as write:
            write([list(row.values()) for row in doubted.to_pylist()])
        say(f"{len(doubted):,} examples seem to name another record: see {path}")


def _free_name(path: Path) -> Path:
    """An earlier list may hold the user's notes, so it stays."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(free for free in chain([path], numbered) if not free.exists())
