"""Embase's CSV, and its way of writing addresses, which its RIS and Ovid's exports share."""

import re

from wildtext.papers.correspondence import mark_corresponding
from wildtext.papers.paper import Author, Paper, addresses, new_paper, plain
from wildtext.papers.people import Byline, listed_names
from wildtext.papers.syntax.rows import Cells, Layout

_NAMES_THEN_ADDRESS = re.compile(r"\(((?:[^()]|\([^()]*+\))*+)\) ?(.*)")
_EMAIL = re.compile(r", ?[^\s,;@]++@[^\s,;]++")
_NEXT_ADDRESS = re.compile(r"(?: ,|\.[,;]|\n)\s?(?=\()")
_NEXT_CORRESPONDENCE = re.compile(r'["\n]')


def add_address(paper: Paper, byline: Byline, line: str) -> bool:
    """Read "(Roe R., r@a.no; Doe J.) Univ A", or Ovid's "(Roe, Doe) Univ A".

    Return False, and add nothing, if the line does not start with an author in parentheses.
    """
    found = _NAMES_THEN_ADDRESS.match(line)
    if not found:
        return False
    names = _EMAIL.sub("", found[1])
    named = [author for name in names.split(";") for author in byline.named(name.strip())]
    named = named or [a for family in re.split("[,;]", names) for a in byline.of_family(family)]
    listed = addresses([found[2].removesuffix(".")])
    # Namesakes are found once for each mention.
    for author in {id(author): author for author in named}.values():
        author.addresses += listed
    return bool(named)


def add_correspondence(paper: Paper, byline: Byline, line: str) -> bool:
    """Read "R. Roe, Univ A". Return False, and mark nothing, if it starts with no author."""
    name, _, text = line.partition(",")
    if named := byline.candidates(name):
        mark_corresponding(paper, named, "".join(a.text for a in addresses([text])))
    return bool(named)


def without_names(line: str) -> str:
    found = _NAMES_THEN_ADDRESS.match(line)
    return (found[2] if found else line).removesuffix(".")


def _paper(cells: Cells) -> Paper:
    paper = new_paper(
        cells["title"] or cells["originaltitle"],
        cells["publicationyear"] or cells["dateofpublication"] or cells["source"].partition("(")[2],
        [Author(name) for name in listed_names(cells["authornames"])],
        journal=cells["sourcetitle"],
        publisher=cells["bookpublisher"],
        type=cells["publicationtype"],
        doi=cells["doi"],
        pmid=cells["medlinepmid"],
        embase=cells["pui"].removeprefix("L"),
    )
    byline = Byline(paper.authors)
    for line in map(plain, _NEXT_ADDRESS.split(cells["authoraddresses"])):
        if not add_address(paper, byline, line):
            paper.untied += addresses([without_names(line)])
    for line in _NEXT_CORRESPONDENCE.split(cells["correspondenceaddress"]):
        add_correspondence(paper, byline, plain(line))
    return paper


CSV = Layout(
    [
        {"title", "authoraddresses"},
        {"authornames", "authoraddresses"},
        {"title", "authornames", "pui"},
        {"title", "authornames", "embaselink"},
        {"title", "authornames", "embaseaccessionid"},
    ],
    "publicationyear",
    _paper,
)
