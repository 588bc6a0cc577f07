"""`wildtext papers` and `rank`."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wildtext.cli import options
from wildtext.cli.options import say
from wildtext.common.errors import WildtextError

if TYPE_CHECKING:
    from wildtext.papers.reading import Exports

app = typer.Typer()

_BATCH_ROWS = 8192


class Level(StrEnum):
    institution = "institution"
    top = "top"
    country = "country"


class Role(StrEnum):
    first = "first"
    corresponding = "corresponding"


@contextmanager
def _rarely_collecting() -> Iterator[None]:
    """Papers and their matches stay alive to the end, so frequent garbage scans find nothing."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@app.command()
@_rarely_collecting()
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
    from wildtext.common.storage import check_file_target
    from wildtext.common.tables import check_output, table_writer
    from wildtext.matcher.tables.answers import CORRECTED, EDITED
    from wildtext.matcher.tables.corrections import Corrections, read_corrections
    from wildtext.matcher.tables.overwriting import OldOutput, corrects_in_place
    from wildtext.papers.hierarchy import read_tops
    from wildtext.papers.reading import read_exports
    from wildtext.papers.table import COLUMNS, PaperTable, asserted_ids

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise WildtextError(f"{report} needs the extension .html")
    in_place = corrects_in_place(corrections, out)
    inputs = [*sources, *(str(path) for path in (None if in_place else corrections, tops) if path)]
    check_output(out, format, inputs)
    if report:
        check_file_target(report, [*inputs, out])
    matcher = options.load_matcher(model)
    exports = read_exports(sources, encoding)
    # Only now is it known which files of a folder are inputs.
    check_output(out, format, exports.files)
    if report:
        check_file_target(report, exports.files)
    reads_a_table = corrections or (out and out.is_file())
    asserted = asserted_ids(exports.papers, matcher) if reads_a_table else None
    fixes = read_corrections(corrections, matcher, None, asserted) if corrections else Corrections()
    fixes.tops |= read_tops(tops, matcher) if tops else {}
    old = OldOutput(out, COLUMNS, matcher, fixes, None, asserted)
    source = EDITED if in_place else CORRECTED
    table = PaperTable(exports.papers, matcher, min_confidence, fixes.ids, fixes.tops, source)
    with table_writer(out, COLUMNS, format=format) as write:
        rows = chain.from_iterable(table)
        while batch := list(islice(rows, _BATCH_ROWS)):
            write(batch)
        old.before_replacing(table.used_corrections, table.ids)
    if report:
        from wildtext.papers.frames import reading_notes, some_columns
        from wildtext.papers.loading import COUNTED_COLUMNS
        from wildtext.papers.report import write_report

        write_report(some_columns(table, COUNTED_COLUMNS), report, **reading_notes(exports))
    say(_summary(exports, table.statuses) + _wrote(out, report))
    if by_title := sum(merge.is_by_title for merge in exports.merges):
        say(f"{by_title:,} merged record(s) share no id with their paper; --report lists them")


def _summary(exports: "Exports", statuses: Counter[str]) -> str:
    counts = {"merged": len(exports.merges), "note(s) on reading": len(exports.damage)}
    return (
        f"{len(exports.papers):,} paper(s) from {exports.records:,} record(s) "
        f"in {len(exports.files):,} file(s)"
        + "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        + f"; {statuses['matched']:,} of {statuses.total():,} distinct address(es) matched"
        + f"; {exports.without_address:,} paper(s) have no address"
    )


@app.command()
def rank(
    source: Annotated[
        str, typer.Argument(metavar="PAPERS", help="The table that `wildtext papers` wrote.")
    ],
    by: Annotated[
        Level, typer.Option(help="With top, a hospital or institute counts under its university.")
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
    role: Annotated[
        Role | None, typer.Option(help="Count only this author's institutions.")
    ] = None,
    years: Annotated[
        str | None, typer.Option(metavar="FROM-TO", help="Count only these years' papers.")
    ] = None,
    types: Annotated[
        list[str] | None,
        typer.Option("--type", metavar="TYPE", help="Count only articles, say; repeatable."),
    ] = None,
    thesaurus: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a thesaurus of organisations for VOSviewer."),
    ] = None,
    model: options.Model = None,
    out: options.Out = None,
    format: options.Format = None,
) -> None:
    """Count the papers of each institution or country."""
    from wildtext.common.storage import check_file_target
    from wildtext.common.tables import check_output, table_writer
    from wildtext.papers.network import graph_of, network_format, write_network
    from wildtext.papers.ranking import RANK_COLUMNS, chosen_rows, credits, ranking
    from wildtext.papers.selection import Selection
    from wildtext.papers.thesaurus import write_thesaurus

    check_output(out, format, [source])
    if network:
        network_format(network)
        check_file_target(network, [source, out])
    if thesaurus:
        check_file_target(thesaurus, [source, out, network])
    selection = Selection(role.value if role else None, years, types or ())
    rows = chosen_rows(source, by.value, selection, options.load_matcher(model) if model else None)
    credited, own_id = credits(rows, by.value, partners_of, selection)
    table = ranking(credited, left_out=own_id)
    if thesaurus:
        write_thesaurus(rows, by.value, thesaurus)
    if network:
        write_network(graph_of(credited), network)
    with table_writer(out, RANK_COLUMNS, format=format) as write:
        write(table.astype(object).where(table.notna(), None).to_numpy().tolist())
    papers = f"{credited['paper'].nunique():,} of {rows['paper'].nunique():,} paper(s)"
    releases = " and ".join(sorted({*rows["ror_release"].unique()} - {""}))
    say(
        f"{len(table):,} ranked, from {papers}"
        + (f"; ROR {releases}" if releases else "")
        + _wrote(out, network, thesaurus)
    )


def _wrote(*paths: Path | None) -> str:
    written = " and ".join(str(path) for path in paths if path)
    return f"; wrote {written}" if written else ""
