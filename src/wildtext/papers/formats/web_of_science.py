"""Web of Science: plain text, tab-delimited text and Excel, which share their fields."""

import re
from collections.abc import Iterator, Sequence
from typing import TextIO

from wildtext.papers.correspondence import mark_addresses, nearest, within_limit
from wildtext.papers.paper import (
    Address,
    Author,
    Damage,
    Paper,
    Records,
    clean_address,
    new_paper,
    plain,
)
from wildtext.papers.people import Byline
from wildtext.papers.syntax.rows import Cells, Layout, read_rows
from wildtext.papers.syntax.text import CUT_SHORT, split_records

CORRESPONDING = re.compile(r"\((?:corresponding|reprint) author\),?", re.I)

_RECORD = re.compile(r"\nPT[ \t]")
_LINE = re.compile(r"\n")
# A field with its indented lines, or the ER that ends a record.
_FIELD = re.compile(
    r"\n(?:(AU|AF|TI|SO|DT|C1|RP|TC|PU|PY|EA|DI|PM|UT) (.*(?:\n+[ \t].*)*+)|ER *(?=\n|$|EF|FN))"
)
# Names in brackets hold semicolons too, and an address may hold brackets.
_LISTED_ADDRESS = re.compile(r"\s*+((?:\[[^\]\[]*+\])?(?:&amp;|[^;])++)")
_EXCEL_COLUMNS = {
    "AU": "authors",
    "AF": "authorfullnames",
    "TI": "articletitle",
    "SO": "sourcetitle",
    "DT": "documenttype",
    "C1": "addresses",
    "RP": "reprintaddresses",
    "TC": "timescitedwoscore",
    "PU": "publisher",
    "PY": "publicationyear",
    "EA": "earlyaccessdate",
    "DI": "doi",
    "PM": "pubmedid",
    "UT": "utuniquewosid",
}
_TAB_COLUMNS = {tag: tag.lower() for tag in _EXCEL_COLUMNS}


def read_plain(text: TextIO) -> Records:
    for where, record in split_records(text, _RECORD):
        fields: dict[str, str] = {}
        found = _FIELD.findall(record)
        for tag, value in found:
            if tag:
                fields[tag] = value
            elif fields:
                # A record ends at ER even if the next has lost its PT.
                yield _tagged_paper(fields)
                fields = {}
        if fields:
            yield Damage(where, CUT_SHORT)
            yield _tagged_paper(fields)
        elif not found:
            yield Damage(where, "it is cut short")


def read_tabs(text: TextIO) -> Records:
    return read_rows(_tab_rows(text), [TAGS])


def add_addresses(
    paper: Paper,
    byline: Byline,
    listed: Sequence[tuple[Sequence[str], str]],
    reprint: Sequence[tuple[Sequence[str], str]],
) -> Paper:
    """Give each address to the authors that it names, and mark the reprint addresses."""
    for names, text in listed:
        _tie(paper, [author for name in names for author in byline.resembling(name)], text)
    for name, text in within_limit(paper, [(n, text) for names, text in reprint for n in names]):
        _add_reprint(paper, byline.candidates(name), text.strip().removesuffix("."))
    return paper


def add_address_lines(paper: Paper, lines: list[str]) -> None:
    """The lines of C1 and RP together, as a reference manager keeps them."""
    listed = [_bracketed(line) for line in lines if not CORRESPONDING.search(line)]
    reprint = _reprints("; ".join(filter(CORRESPONDING.search, lines)))
    add_addresses(paper, Byline(paper.authors), listed, reprint)


def accession_number(written: str) -> str:
    """Without its prefix, which is WOS: now and was ISI:."""
    return written.strip().removeprefix("WOS:").removeprefix("ISI:")


def _tie(paper: Paper, authors: list[Author], text: str) -> list[Address]:
    cleaned = clean_address(text.strip().removesuffix("."))
    found = [Address(cleaned)] if cleaned else []
    for author in authors:
        author.addresses += found
    if not authors:
        paper.untied += found
    return found


def _add_reprint(paper: Paper, namesakes: list[Author], text: str) -> None:
    """A reprint address repeats a listed one, often with a street added or a unit left out.

    It is added only if the author has no address at its organisation, as in older records.
    """
    own = [address for author in namesakes for address in author.addresses]
    found = [a for a in own if a.text == text] or nearest(text, _at_organisation(text, own))
    if not found:
        author = namesakes if len(namesakes) == 1 else []
        found = nearest(text, _at_organisation(text, paper.untied if author else paper.addresses))
        found = found or _tie(paper, author, text)
    mark_addresses(paper, namesakes, found)


def _at_organisation(text: str, listed: list[Address]) -> list[Address]:
    """Web of Science starts each address with its organisation."""
    part = f",{plain(text.partition(',')[0]).lower()},"
    return [a for a in listed if part in f",{a.text.lower().replace(', ', ',')},"]


def _tagged_paper(fields: dict[str, str]) -> Paper:
    full_names, short_names = _items(fields.get("AF", ""), "\n"), _items(fields.get("AU", ""), "\n")
    return _paper(fields, full_names, short_names, _unwrapped(fields.get("C1", "")))


def _unwrapped(field: str) -> list[str]:
    """An address ends in a full stop, so one that does not was wrapped, unless none does."""
    lines = _items(field, "\n")
    is_one_a_line = field.count(".\n   [") == len(lines) - 1
    if not lines or is_one_a_line or not lines[-1].endswith("."):
        return lines
    items: list[list[str]] = []
    is_open = in_brackets = False
    for line in lines:
        if is_open and not line.startswith("["):
            items[-1].append(line)
        else:
            items.append([line])
        in_brackets = (in_brackets or line.startswith("[")) and "]" not in line
        is_open = in_brackets or not line.endswith(".")
    return [" ".join(item) for item in items]


def _row_paper(cells: Cells, columns: dict[str, str]) -> Paper:
    fields = {tag: cells[column] for tag, column in columns.items()}
    listed = _LISTED_ADDRESS.findall(fields["C1"])
    return _paper(fields, _items(fields["AF"]), _items(fields["AU"]), listed)


def _paper(
    fields: dict[str, str], full_names: list[str], short_names: list[str], listed: list[str]
) -> Paper:
    paper = new_paper(
        fields.get("TI", ""),
        fields.get("PY") or fields.get("EA", ""),
        [Author(name) for name in full_names or short_names if name != "[Anonymous]"],
        journal=fields.get("SO", ""),
        publisher=fields.get("PU", ""),
        type=fields.get("DT", ""),
        citations=fields.get("TC", ""),
        doi=fields.get("DI", ""),
        pmid=fields.get("PM", ""),
        wos=accession_number(fields.get("UT", "")),
    )
    byline, reprints = Byline(paper.authors, short_names), _reprints(fields.get("RP", ""))
    return add_addresses(paper, byline, [_bracketed(item) for item in listed], reprints)


def _bracketed(item: str) -> tuple[list[str], str]:
    names, bracket, address = item.partition("]")
    return (_items(names[1:]), address) if bracket and item.startswith("[") else ([], item)


def _reprints(field: str) -> list[tuple[list[str], str]]:
    """From "Roe, R; Doe, J (corresponding author), Univ A.; Poe, P (corresponding author), ..."."""
    found, names = [], []
    for item in plain(field.replace(".\n", ".;")).split(";"):
        name, *address = CORRESPONDING.split(item, maxsplit=1)
        if not address and item.count(",") > 2:
            # The oldest records have no marker.
            family, initials, *address = item.split(",", 2)
            name = f"{family},{initials}"
        names.append(name.strip())
        if address:
            found.append((names, address[0]))
            names = []
    return found


def _items(field: str, separator: str = ";") -> list[str]:
    return list(filter(None, map(str.strip, field.split(separator))))


def _tab_rows(text: TextIO) -> Iterator[list[str]]:
    """Nothing is quoted, unless a spreadsheet saved the file: then the authors are."""
    for _, line in split_records(text, _LINE):
        row = line[1:].split("\t")
        if any(cell[:1] == '"' == cell[-1:] for cell in row[:2]) or '""' in line:
            row = [_unquoted(cell) for cell in row]
        yield row


def _unquoted(cell: str) -> str:
    inside = cell[1:-1]
    is_quoted = cell[:1] == '"' == cell[-1:] and '"' not in inside.replace('""', "")
    return inside.replace('""', '"') if is_quoted else cell


TAGS = Layout(
    [{"pt", "au"}, {"pt", "ti"}, {"pt", "ut"}, {"au", "c1"}, {"ti", "c1"}, {"au", "ti", "ut"}],
    "py",
    lambda cells: _row_paper(cells, _TAB_COLUMNS),
)
EXCEL = Layout(
    [{"utuniquewosid"}, {"articletitle", "addresses"}, {"articletitle", "authorfullnames"}],
    "publicationyear",
    lambda cells: _row_paper(cells, _EXCEL_COLUMNS),
)
