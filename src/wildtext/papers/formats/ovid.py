"""Ovid's tagged text, and the addresses of its MEDLINE, PsycInfo and Embase, as in its RIS too."""

import re
from typing import TextIO

from wildtext.papers.correspondence import mark_corresponding
from wildtext.papers.formats import embase
from wildtext.papers.formats.medline import pubmed_addresses
from wildtext.papers.paper import Author, Damage, Paper, Records, addresses, new_paper
from wildtext.papers.people import Byline
from wildtext.papers.syntax.tags import Tags
from wildtext.papers.syntax.text import split_records

_RECORD = re.compile(r"\nVN {1,2}- Ovid")
_NEXT_NUMBER = re.compile(r"\n<\d+\.? ?>")
_END_OF_NAME = re.compile(r"[.:] ")
_LONGEST_NAME = 100


def read(text: TextIO) -> Records:
    for where, record in split_records(text, _RECORD):
        tags = Tags(_NEXT_NUMBER.split(record)[0])
        yield _paper(tags) if tags.first("TI", "UI") else Damage(where, "it is cut short")


def record_ids(database: str, number: str) -> dict[str, str]:
    """Ovid numbers a record as its database does."""
    if not number.isdigit():
        return {}
    if "MEDLINE" in database:
        return {"pmid": number}
    return {"embase": number} if database.startswith("Embase") else {}


def add_address(paper: Paper, byline: Byline, line: str) -> bool:
    """Read MEDLINE's "Roe, Rae. Univ A", PsycInfo's "Roe, Rae: Univ A" or Embase's form.

    Return False, and add nothing, if the line does not start with an author.
    """
    if line.startswith("("):
        return embase.add_address(paper, byline, line)
    named, _, text = _split_at_name(byline, line)
    for author in named:
        author.addresses += pubmed_addresses(text, [])
    return bool(named)


def add_correspondence(paper: Paper, byline: Byline, line: str) -> bool:
    """Read PsycInfo's "Roe, Rae: Univ A" or Embase's form. Return False for any other line."""
    named, mark, text = _split_at_name(byline, line)
    if mark != ":":
        return not named and embase.add_correspondence(paper, byline, line)
    # PsycInfo lists any author's e-mail in the same way.
    if " " in text:
        mark_corresponding(paper, named, "".join(a.text for a in addresses([text])))
    return True


def _split_at_name(byline: Byline, line: str) -> tuple[list[Author], str, str]:
    """The authors that the line starts with, the mark after the name, and the rest."""
    for mark in reversed(list(_END_OF_NAME.finditer(line, 0, _LONGEST_NAME))):
        if named := byline.named(line[: mark.start()]):
            return named, mark[0][0], line[mark.end() :].strip()
    return [], "", line


def _paper(tags: Tags) -> Paper:
    paper = new_paper(
        tags.first("TI"),
        tags.first("YR", "DP", "SO"),
        [Author(name) for name in tags.lines("FA") or tags.lines("AU")],
        untied=(),
        journal=tags.first("JN") or tags.first("SO").partition(". ")[0],
        publisher=tags.first("PB"),
        type=tags.joined("PT", "DT"),
        doi=tags.first("DO"),
        **record_ids(tags.first("DB"), tags.first("UI")),
    )
    byline = Byline(paper.authors)
    for line in tags.lines("IN"):
        if not add_address(paper, byline, line):
            paper.untied += addresses([embase.without_names(line)])
    for line in tags.lines("AD", "CQ"):
        add_correspondence(paper, byline, line)
    return paper
