"""`wildtext fetch` and `wildtext index`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from wildtext.cli.options import say
from wildtext.common.errors import WildtextError

app = typer.Typer()

Examples = Annotated[
    Path | None,
    typer.Option(metavar="TABLE", help="Strings with their ids, to learn spellings from."),
]


class Download(StrEnum):
    ror = "ror"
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

    `benchmark` is the labelled set for `wildtext score`; `pricerunner` is a catalogue for
    `wildtext products`. Both are saved in the current folder, and their path is printed.
    """
    from platformdirs import user_cache_path

    from wildtext.matcher.model.location import default_model_folder
    from wildtext.products.downloads import fetch_pricerunner
    from wildtext.registry import downloads as public

    if what is Download.ror:
        model = out or default_model_folder()
        _check_target(model, examples)
        dump, release = public.fetch_ror(user_cache_path("wildtext"), base_url)
        say(f"Building the matcher from {release}")
        _build(dump, examples, model)
    elif examples is not None:
        raise WildtextError("--examples goes with `fetch ror` only")
    else:
        save = public.fetch_benchmark if what is Download.benchmark else fetch_pricerunner
        typer.echo(save(out or Path(), base_url))


@app.command()
def index(
    registry: Annotated[
        Path,
        typer.Argument(
            metavar="REGISTRY",
            help="A ROR dump, OpenAlex or MAG institutions, or your own table of ids and names.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the matcher.")],
    examples: Examples = None,
) -> None:
    """Build a matcher over a registry of institutions."""
    _check_target(out, registry, examples)
    _build(registry, examples, out)


def _check_target(out: Path, *inputs: Path | None) -> None:
    from wildtext.common.storage import check_model_target

    check_model_target(out)
    for path in filter(None, inputs):
        if str(path) != "-" and not path.exists():
            raise WildtextError(f"{path}: no such file")


def _build(registry: Path, examples: Path | None, out: Path) -> None:
    from wildtext.matcher.matcher import Matcher

    matcher = Matcher.build(registry, examples)
    matcher.save(out.resolve())
    # The first use on a machine compiles the search code; better here than in `match`.
    Matcher.load(out).match(["a"])
    counts = [f"{n:,} {what.replace('_', ' ')}" for what, n in matcher.summary.items() if n]
    say(f"Saved the matcher in {out}: {', '.join(counts)}")
