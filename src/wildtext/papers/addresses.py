"""An export as a plain table of addresses, for `match` and the review page."""

from collections.abc import Iterator, Sequence

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, InputFile, Table
from wildtext.common.tables.grid import Grid, Unreadable
from wildtext.common.tables.table import make_table
from wildtext.papers.reading import note_problems, papers_in

COLUMNS = ("doi", "title", "year", "authors", "affiliation")


def address_table(file: InputFile, wanted: Sequence[Column]) -> Table:
    """A row for each address of each record, and one for a record with none."""
    grid = Grid("export", enumerate(_rows(file), 1), list(COLUMNS))
    try:
        return make_table(file.name, file, grid, wanted, header=None)
    except Unreadable as error:
        raise file.error(str(error)) from error


def _rows(file: InputFile) -> Iterator[list[str]]:
    damage: list[str] = []
    paper = None
    for paper in papers_in(file, damage):
        names: dict[str, list[str]] = {}
        for author in paper.authors:
            for address in dict.fromkeys(author.addresses):
                names.setdefault(address.text or address.ids[0], []).append(author.name)
        for address in paper.untied:
            names.setdefault(address.text or address.ids[0], [])
        for text, authors in (names or {"": []}).items():
            yield [paper.doi, paper.title, paper.year, "; ".join(authors), text]
    if paper is None:
        raise WildtextError(damage[0])
    note_problems(damage, [])
