"""`wildtext papers` and `rank`."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from wildtext.cli import options
from wildtext.cli.options import say
from wildtext.common.errors import WildtextError

app = typer.Typer()

_BATCH_ROWS = 8192


class Level(StrEnum):
    institution = "institution"
    top = "top"
    country = "country"


@app.command()
def papers(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...", help="Exports, or folders of them; - for standard input."
        ),
    ],
    out: options.Out = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a page that sums them up.")
    ] = None,
    model: options.Model = None,
    min_confidence: options.MinConfidence = None,
    corrections: options.Corrections = None,
    tops: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="Ids, and the top_id that each must count under."),
    ] = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Find the institutions behind the papers of a Web of Science, Scopus or other export."""
    from wildtext.common.tables import check_output, table_writer
    from wildtext.papers.reading import read_exports
    from wildtext.papers.table import COLUMNS, PaperTable
    from wildtext.registry.hierarchy import read_tops

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise WildtextError(f"{report} needs the extension .html")
    inputs = [*sources, *(str(path) for path in (corrections, tops) if path)]
    check_output(out, format, inputs)
    _check_second_output(report, [*inputs, out])
    matcher = options.load_matcher(model)
    fixes = options.load_corrections(corrections, matcher)
    overrides = read_tops(tops) if tops else None
    with _never_collecting():
        exports = read_exports(sources, encoding)
    # Only now is it known which files of a folder are inputs.
    check_output(out, format, exports.files)
    _check_second_output(report, exports.files)
    table = PaperTable(exports.papers, matcher, min_confidence, fixes, overrides)
    with table_writer(out, COLUMNS, format=format) as write:
        rows = chain.from_iterable(table)
        while batch := list(islice(rows, _BATCH_ROWS)):
            write(batch)
    if report:
        from wildtext.papers.frames import some_columns
        from wildtext.papers.report import REPORT_COLUMNS, write_report

        write_report(some_columns(table, REPORT_COLUMNS), report, exports.damage)
    statuses = table.statuses
    say(
        f"{len(exports.papers):,} paper(s) from {exports.records:,} record(s) "
        f"in {len(exports.files):,} file(s)"
        + (f", {len(exports.damage):,} damaged" if exports.damage else "")
        + f"; {statuses['matched']:,} of {statuses.total():,} distinct address(es) matched"
        + _wrote(out, report)
    )


@app.command()
def rank(
    source: Annotated[
        str, typer.Argument(metavar="PAPERS", help="The table that `wildtext papers` wrote.")
    ],
    by: Annotated[
        Level, typer.Option(help="With top, an institute counts under its university.")
    ] = Level.institution,
    partners_of: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Rank only those who wrote with this institution."),
    ] = None,
    network: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write who wrote with whom: .json for VOSviewer, .gexf or .graphml for Gephi, "
            ".gml or .net for both.",
        ),
    ] = None,
    out: options.Out = None,
    format: options.Format = None,
) -> None:
    """Count the papers of each institution or country."""
    from wildtext.common.tables import check_output, table_writer
    from wildtext.papers.network import graph_of, network_format, write_network
    from wildtext.papers.ranking import RANK_COLUMNS, credits, ranking

    check_output(out, format, [source])
    if network:
        network_format(network)
    _check_second_output(network, [source, out])
    credited, own_id = credits(source, by.value, partners_of)
    table = ranking(credited, left_out=own_id)
    if network:
        write_network(graph_of(credited), network)
    with table_writer(out, RANK_COLUMNS, format=format) as write:
        write(table.astype(object).to_numpy().tolist())
    counted = f"{len(table):,} ranked, from {credited['paper'].nunique():,} paper(s) with a match"
    say(counted + _wrote(out, network))


def _check_second_output(path: Path | None, others: Sequence[Path | str | None]) -> None:
    if path is None:
        return
    if path.is_dir():
        raise WildtextError(f"{path} is a folder; name a file to write")
    for other in (Path(other) for other in others if other):
        is_linked = path.exists() and other.exists() and path.samefile(other)
        if is_linked or path.resolve() == other.resolve():
            raise WildtextError(f"{path} is also an input or an output; write to another file")


def _wrote(*paths: Path | None) -> str:
    written = " and ".join(str(path) for path in paths if path)
    return f"; wrote {written}" if written else ""


@contextmanager
def _never_collecting() -> Iterator[None]:
    """The papers stay alive to the end, so scanning them for garbage finds nothing."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
