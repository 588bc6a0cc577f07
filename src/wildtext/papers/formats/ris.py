"""RIS. Each database keeps the addresses under another tag, and some use AD for correspondence.

| dialect                | addresses           | AD holds       |
|------------------------|---------------------|----------------|
| Web of Science, Scopus | AD                  | the addresses  |
| Embase, Ovid           | M1 or M2, by author | correspondence |
| OpenAlex               | C1, after each AU   | nothing        |
"""

import re
from itertools import pairwise
from typing import TextIO

from wildtext.papers.document_types import document_type
from wildtext.papers.formats import embase, lens, ovid, scopus
from wildtext.papers.formats.web_of_science import accession_number, add_address_lines
from wildtext.papers.paper import (
    Address,
    Author,
    Damage,
    Paper,
    Records,
    UnusableExport,
    addresses,
    new_paper,
    split_list,
)
from wildtext.papers.people import Byline
from wildtext.papers.syntax.tags import Tags
from wildtext.papers.syntax.text import CUT_SHORT, split_records

_RECORD = re.compile(r"\nTY {1,2}- ")
_NO_NAMES = ("[Anonymous]", scopus.NO_AUTHOR)
_EMAIL = re.compile(r"(?:e-?mail:? ?)?[^\s@]+@", re.I)
_TIMES_CITED = re.compile(r"Times Cited in [^:]{0,60}: *(\d+)")
_OVID_MEDLINE_LINK = re.compile(r"ovid.{0,200}?&D=(?:med|mes|prem|pmnm)\w*&.{0,50}?AN=(\d+)")
# Most papers have several addresses, and few have several for correspondence.
_LEAST_SHARE_OF_LISTS = 0.5

_EXPORT_AGAIN = "export the full records from the database itself"
_ONLY_CORRESPONDENCE = (
    f"AD may hold only a correspondence address, so it is not counted; {_EXPORT_AGAIN}"
)
_UNKNOWN_LISTS = (
    "this RIS is from no known database, and its AD lines were taken for the authors' addresses; "
    f"if they are only for correspondence, {_EXPORT_AGAIN}"
)


def read(text: TextIO) -> Records:
    # What AD holds in an unknown dialect shows only in the whole file, so such records wait.
    waiting: list[tuple[Paper, list[Address]]] = []
    has_addresses = False
    for where, record in split_records(text, _RECORD):
        tags = Tags(record)
        if not tags.is_closed:
            yield Damage(where, CUT_SHORT)
        paper = _paper(tags)
        doubtful = _add_addresses(paper, tags)
        has_addresses = has_addresses or paper.has_address
        if not (paper.title or paper.year or paper.ids or paper.authors or paper.has_address):
            yield Damage(where, "it has no title, year or id")
        elif doubtful or waiting or not has_addresses:
            waiting.append((paper, doubtful))
        else:
            yield paper
    papers = _settled(waiting)
    if not has_addresses and not any(paper.has_address for paper in papers):
        if any(paper.caveat for paper in papers):
            raise UnusableExport(_ONLY_CORRESPONDENCE)
        if papers and all("lens" in paper.ids for paper in papers):
            raise UnusableExport(lens.NO_ADDRESSES)
    yield from papers


def _settled(waiting: list[tuple[Paper, list[Address]]]) -> list[Paper]:
    """Count unknown AD lines only if most papers of several authors have several.

    A sole author's address is the paper's even if it is for correspondence.
    """
    sizes = [len(found) for paper, found in waiting if found and len(paper.authors) > 1]
    are_lists = not sizes or sum(size > 1 for size in sizes) > _LEAST_SHARE_OF_LISTS * len(sizes)
    for paper, found in waiting:
        if found:
            paper.untied = found if are_lists else []
            paper.caveat = _UNKNOWN_LISTS if are_lists else _ONLY_CORRESPONDENCE
    return [paper for paper, _ in waiting]


def _paper(tags: Tags) -> Paper:
    notes = tags.joined("N1")
    cited = _TIMES_CITED.search(notes)
    return new_paper(
        tags.first("TI", "T1"),
        tags.first("PY", "Y1", "DA"),
        [Author(name) for name in tags.lines("AU", "A1") if name not in _NO_NAMES],
        untied=(),
        journal=tags.first("JF", "T2", "JO"),
        publisher=tags.first("PB", "PU"),
        type=_type(tags),
        citations=cited[1] if cited else scopus.cited_by(notes),
        doi=tags.first("DO"),
        **_database_ids(tags),
    )


def _type(tags: Tags) -> str:
    """TY calls all of a journal's content an article. M3 can say more, or hold a subject."""
    written = tags.joined("M3", "PT")
    if document_type(written) not in ("", "other") or _is_scopus(tags) or _is_embase(tags):
        return written or tags.first("TY")
    return tags.first("TY")


def _database_ids(tags: Tags) -> dict[str, str]:
    link, accession = tags.first("UR"), tags.first("AN")
    if accession.startswith(("WOS:", "ISI:")):
        return {"wos": accession_number(accession)}
    if _is_scopus(tags):
        return {"scopus": scopus.electronic_id(link), "pmid": tags.first("C2")}
    if "embase.com" in link:
        return {"embase": tags.first("U2").removeprefix("L"), "pmid": tags.first("C5")}
    if "lens.org/" in link:
        return {"lens": link.rpartition("/")[2]}
    if found := _OVID_MEDLINE_LINK.search(tags.joined("L2", "UR")):
        return {"pmid": found[1]}
    return ovid.record_ids(tags.first("DB"), tags.first("ID"))


def _add_addresses(paper: Paper, tags: Tags) -> list[Address]:
    """Add those that are surely the authors'. Return the AD lines that may or may not be."""
    if "wos" in paper.ids or tags.first("WE"):
        add_address_lines(paper, tags.lines("AD"))
    elif _is_scopus(tags):
        paper.untied = addresses(split_list(tags.joined("AD")))
        for note in tags.lines("N1"):
            scopus.add_correspondence(paper, note.partition("Correspondence Address:")[2])
    elif _is_openalex(tags):
        _add_following_addresses(paper, tags)
    else:
        return _add_named_addresses(paper, tags)
    return []


def _add_following_addresses(paper: Paper, tags: Tags) -> None:
    paper.authors = []
    for tag, value in tags.in_order:
        if tag == "AU":
            paper.authors.append(Author(value.strip()))
        elif tag == "C1":
            paper.authors[-1].addresses += addresses([value])


def _add_named_addresses(paper: Paper, tags: Tags) -> list[Address]:
    """Lines that start with an author are read wherever a reference manager has moved them."""
    byline, is_embase = Byline(paper.authors), _is_embase(tags)
    is_ovid = "ovid" in tags.joined("DB", "L2", "UR").lower() or "Psyc" in tags.first("DB")
    # PsycInfo's M1 holds the references, which also start with names.
    for line in tags.lines("M1"):
        if not embase.add_address(paper, byline, line) and is_embase and line.startswith("("):
            paper.untied += addresses([embase.without_names(line)])
    for line in tags.lines("M2"):
        if not ovid.add_address(paper, byline, line) and is_ovid:
            paper.untied += addresses([embase.without_names(line)])
    rest = [line for line in tags.lines("AD") if not embase.add_address(paper, byline, line)]
    rest = [line for line in rest if not ovid.add_correspondence(paper, byline, line)]
    rest = [line for line in rest if not ovid.add_address(paper, byline, line)]
    if paper.has_address or not tags.first("AD"):
        return []
    paper.caveat = _ONLY_CORRESPONDENCE
    return [] if is_embase or is_ovid else [a for a in addresses(rest) if not _EMAIL.match(a.text)]


def _is_scopus(tags: Tags) -> bool:
    return tags.first("DB") == "Scopus" or "scopus.com/" in tags.first("UR")


def _is_embase(tags: Tags) -> bool:
    return tags.first("DB").startswith("Embase") or "embase.com" in tags.first("UR")


def _is_openalex(tags: Tags) -> bool:
    """It names no database. EndNote also puts C1 after AU, but the title further down."""
    order = [tag for tag, _ in tags.in_order]
    before_c1 = {previous for previous, tag in pairwise(order) if tag == "C1"}
    follows_authors = bool(before_c1) and before_c1 <= {"AU", "C1"}
    return follows_authors and order[1:2] == ["TI"] and "AD" not in order
