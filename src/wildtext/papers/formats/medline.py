"""PubMed's tagged text, in which an author's addresses follow their name, and its CSV."""

import re
from typing import TextIO

from wildtext.papers.paper import Address, Author, Damage, Paper, Records, addresses, new_paper
from wildtext.papers.syntax.rows import Cells, Layout
from wildtext.papers.syntax.text import split_records

_RECORD = re.compile(r"\nPMID ?- ")
_FIELD = re.compile(r"\n([A-Z]{2,4}) {0,2}- ?(.*(?:\n+[ \t].*)*+)")
_ID_TAIL = re.compile(
    r"\b(?:(?:ROR|GRID): ?(\S{1,60})|ISNI: ?((?:\d{4} ?){3}\d{3}[\dX]|\S{1,60})|RINGGOLD: ?\d+)"
)
_NOT_AUTHORS = ("FED", "ED", "FIR", "IR")


def read(text: TextIO) -> Records:
    for where, record in split_records(text, _RECORD):
        fields = [(tag, " ".join(value.split())) for tag, value in _FIELD.findall(record)]
        if len(fields) > 1:
            yield _paper(fields)
        else:
            yield Damage(where, "it is cut short")


def pubmed_addresses(text: str, ids: list[str]) -> list[Address]:
    """PubMed ends each address with a full stop, and then with any ids."""
    ids = [*ids, *(id.rstrip(".") for tail in _ID_TAIL.findall(text) for id in tail)]
    return addresses([_ID_TAIL.sub("", text).rstrip(". ")], ids)


def _paper(fields: list[tuple[str, str]]) -> Paper:
    first = dict(reversed(fields))
    dois = [value for tag, value in fields if tag in ("LID", "AID") and value.endswith("[doi]")]
    authors, untied = _authors(fields)
    return new_paper(
        first.get("TI") or first.get("TT") or first.get("BTI", ""),
        first.get("DP", ""),
        authors,
        untied,
        journal=first.get("JT") or first.get("TA", ""),
        publisher=first.get("PB", ""),
        type=";".join(value for tag, value in fields if tag == "PT"),
        doi=dois[0].removesuffix("[doi]") if dois else "",
        pmid=first.get("PMID", ""),
    )


def _authors(fields: list[tuple[str, str]]) -> tuple[list[Author], list[Address]]:
    authors: list[Author] = []
    leading: list[Address] = []
    owned, previous = leading, ""
    for tag, value in fields:
        if tag in ("FAU", "CN") or (tag == "AU" and previous != "FAU"):
            authors.append(Author(value))
            owned = authors[-1].addresses
        elif tag in _NOT_AUTHORS:
            owned = []
        elif tag == "AD":
            owned += pubmed_addresses(value, [])
        previous = tag
    if not authors:
        return authors, leading
    # Until 2013 a record had one address, the first author's, above the names.
    authors[0].addresses[:0] = leading
    return authors, []


def _summary(cells: Cells) -> Paper:
    names = [name.strip() for name in cells["authors"].removesuffix(".").split(",")]
    authors = [Author(name) for name in names if name]
    return new_paper(
        cells["title"],
        cells["publicationyear"],
        authors,
        journal=cells["journalbook"],
        doi=cells["doi"],
        pmid=cells["pmid"],
    )


CSV = Layout([{"pmid", "title", "citation", "firstauthor"}], "publicationyear", _summary)
