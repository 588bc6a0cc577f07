"""Web of Science: plain text, tab-delimited text and Excel, which share their fields."""

import re
from collections.abc import Iterator, Sequence
from typing import TextIO

from wildtext.papers.paper import Address, Author, Damage, Paper, Records, addresses, new_paper
from wildtext.papers.people import Byline
from wildtext.papers.syntax.rows import Cells, Layout, read_rows
from wildtext.papers.syntax.text import CUT_SHORT, split_records

CORRESPONDING = re.compile(r"\((?:corresponding|reprint) author\),?", re.I)

_RECORD = re.compile(r"\nPT[ \t]")
_LINE = re.compile(r"\n")
_END = re.compile(r"\nER *(?:\n|$|EF|FN)")
_FIELD = re.compile(r"\n(AU|AF|TI|C1|RP|PY|EY|DI|PM|UT) (.*(?:\n+[ \t].*)*+)")
# Names in brackets hold semicolons too, and an address may hold brackets.
_LISTED_ADDRESS = re.compile(r"\s*+((?:\[[^\]\[]*+\])?(?:&amp;|[^;])++)")
_EXCEL_NAMES = {
    "au": "authors",
    "af": "authorfullnames",
    "ti": "articletitle",
    "c1": "addresses",
    "rp": "reprintaddresses",
    "py": "publicationyear",
    "ey": "earlyaccessdate",
    "di": "doi",
    "pm": "pubmedid",
    "ut": "utuniquewosid",
}


def read_plain(text: TextIO) -> Records:
    for where, record in split_records(text, _RECORD):
        # A record ends at ER even if the next has lost its PT.
        *whole, rest = _END.split(record)
        for part in (*whole, rest):
            if fields := dict(_FIELD.findall("\n" + part)):
                if part is rest:
                    yield Damage(where, CUT_SHORT)
                yield _tagged_paper(fields)
            elif not whole:
                yield Damage(where, "it is cut short")


def read_tabs(text: TextIO) -> Records:
    return read_rows(_tab_rows(text), [TAGS])


def add_addresses(
    paper: Paper,
    byline: Byline,
    listed: Sequence[tuple[Sequence[str], str]],
    reprint: Sequence[tuple[Sequence[str], str]],
) -> Paper:
    """Give each address to those that it names.

    A reprint address repeats a listed one, often with a street added. Older records have it
    alone, or leave it out of the list, and only then does it count.
    """
    for names, text in listed:
        _tie(paper, [author for name in names for author in byline.resembling(name)], text)
    organisations = {_organisation(text) for _, text in listed}
    missing = []
    for names, text in reprint:
        if _organisation(text) not in organisations:
            named = [author for name in names for author in byline.resembling(name)]
            if not any(author.addresses for author in named):
                missing.append((named, text))
    for named, text in missing:
        _tie(paper, named, text)
    return paper


def accession_number(written: str) -> str:
    """The same with the prefix WOS: as with the older ISI:."""
    return written.strip().removeprefix("WOS:").removeprefix("ISI:")


def _tie(paper: Paper, authors: list[Author], text: str) -> None:
    found: list[Address] = addresses([text.strip().removesuffix(".")])
    for author in authors:
        author.addresses += found
    if not authors:
        paper.untied += found


def _organisation(address: str) -> str:
    return address.partition(",")[0].strip().lower()


def _tagged_paper(fields: dict[str, str]) -> Paper:
    def lines(tag: str) -> list[str]:
        return [line for each in fields.get(tag, "").split("\n") if (line := each.strip())]

    paper = new_paper(
        fields.get("TI", ""),
        fields.get("PY") or fields.get("EY", ""),
        [],
        doi=fields.get("DI", ""),
        pmid=fields.get("PM", ""),
        wos=accession_number(fields.get("UT", "")),
    )
    listed = _unwrapped(lines("C1"))
    return _with_authors(paper, lines("AF"), lines("AU"), listed, fields.get("RP", ""))


def _unwrapped(lines: list[str]) -> list[str]:
    """An address ends in a full stop, so one that does not was wrapped, unless none does."""
    if not lines or not lines[-1].endswith("."):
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


def _row_paper(cells: Cells, column: dict[str, str]) -> Paper:
    au, af, ti, c1, rp, py, ey, di, pm, ut = (cells[name] for name in column.values())
    paper = new_paper(ti, py or ey, [], doi=di, pmid=pm, wos=accession_number(ut))
    return _with_authors(paper, _names(af), _names(au), _LISTED_ADDRESS.findall(c1), rp)


def _with_authors(
    paper: Paper, full_names: list[str], short_names: list[str], listed: list[str], reprint: str
) -> Paper:
    paper.authors = [Author(name) for name in full_names or short_names if name != "[Anonymous]"]
    byline = Byline(paper.authors, short_names)
    return add_addresses(paper, byline, [_bracketed(item) for item in listed], _reprints(reprint))


def _bracketed(item: str) -> tuple[list[str], str]:
    names, bracket, address = item.partition("]")
    return (_names(names[1:]), address) if bracket and item.startswith("[") else ([], item)


def _reprints(field: str) -> list[tuple[list[str], str]]:
    """From "Roe, R; Doe, J (corresponding author), Univ A.; Poe, P (corresponding author), ..."."""
    found, names = [], []
    for item in field.replace(".\n", ".;").split(";"):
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


def _names(cell: str) -> list[str]:
    return [name for each in cell.split(";") if (name := each.strip())]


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


_TAG_NAMES = {tag: tag for tag in _EXCEL_NAMES}
TAGS = Layout(
    [{"pt", "au"}, {"pt", "ti"}, {"pt", "ut"}, {"au", "c1"}, {"ti", "c1"}, {"au", "ti", "ut"}],
    "py",
    lambda cells: _row_paper(cells, _TAG_NAMES),
)
EXCEL = Layout(
    [{"utuniquewosid"}, {"articletitle", "addresses"}, {"articletitle", "authorfullnames"}],
    "publicationyear",
    lambda cells: _row_paper(cells, _EXCEL_NAMES),
)
