"""BibTeX from Scopus, which lists addresses, and from Web of Science, which ties them to names."""

import logging
import re
from functools import lru_cache
from typing import TextIO

import bibtexparser
from pylatexenc.latex2text import LatexNodes2Text

from wildtext.papers.formats.scopus import NO_AUTHOR, add_correspondence, cited_by, electronic_id
from wildtext.papers.formats.web_of_science import CORRESPONDING, accession_number, add_addresses
from wildtext.papers.paper import (
    Author,
    Damage,
    Paper,
    Records,
    addresses,
    new_paper,
    plain,
    split_list,
)
from wildtext.papers.people import Byline
from wildtext.papers.syntax.text import CUT_SHORT, split_records

# Their complaints come without the file's name, and the entry is read all the same.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())
logging.getLogger("pylatexenc").addHandler(logging.NullHandler())

_ENTRY = re.compile(r"@(?:(?<=[\n}]@)|(?<=[\n}][ \t]@))[A-Za-z]{3,20} ?\{")
_NO_PAPER = re.compile(r"@(?:comment|string|preamble)", re.I)
_FIELD_LINE = re.compile(r"\n[ \t]{0,8}([A-Za-z][\w -]{0,40}?) {0,20}= ?(?=\{)")
_ACCENT = re.compile(
    r"""\\[`'^"~=.](?:\{\\?[A-Za-z]\}|\\?[A-Za-z])"""
    r"""|\\[A-Za-z]{1,20}(?:\{\\?[A-Za-z]?\}| (?=\w\}))?"""
)
_ESCAPE = re.compile(r"\\([&_%#${}])|[{}]")
_LATEX = LatexNodes2Text()


def read(text: TextIO) -> Records:
    for where, entry in split_records(text, _ENTRY):
        if _NO_PAPER.match(entry):
            continue
        fields = _parsed(entry)
        if fields is None:
            fields = _by_lines(entry)
            if not fields:
                yield Damage(where, "it is not valid BibTeX")
                continue
            if not entry.rstrip().endswith("}"):
                yield Damage(where, CUT_SHORT)
        yield _paper(entry, fields)


def _parsed(entry: str) -> dict[str, str] | None:
    entries = bibtexparser.parse_string(entry, parse_stack=[]).entries
    if len(entries) != 1 or _FIELD_LINE.search(entry, len(entries[0].raw or "")):
        return None
    return {field.key.lower(): field.value.strip('"') for field in entries[0].fields} or None


def _by_lines(entry: str) -> dict[str, str]:
    """Scopus repeats fields and leaves braces unbalanced, but starts each field on a line."""
    _, *parts = _FIELD_LINE.split(entry)
    fields: dict[str, str] = {}
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        fields.setdefault(name.lower(), value.rstrip(",}\n\t "))
    return fields


def _paper(entry: str, fields: dict[str, str]) -> Paper:
    def field(name: str) -> str:
        return _without_latex(fields.get(name, ""))

    key = entry.partition("{")[2].partition(",")[0].strip()
    accession = field("unique-id") or key
    from_web_of_science = "unique-id" in fields or key.startswith(("WOS:", "ISI:"))
    names = plain(field("author")).split(" and ")
    paper = new_paper(
        field("title"),
        field("year") or field("date") or field("earlyaccessdate"),
        [Author(name) for name in names if name not in ("", "[Anonymous]", NO_AUTHOR)],
        journal=field("journal") or field("booktitle"),
        publisher=field("publisher"),
        type=field("type") or field("document_type") or entry[1:].partition("{")[0],
        citations=field("times-cited") or cited_by(field("note")),
        doi=field("doi"),
        pmid=field("pmid") or field("pubmed_id"),
        wos=accession_number(accession) if from_web_of_science else "",
        scopus=electronic_id(field("url")),
    )
    if from_web_of_science or CORRESPONDING.search(field("affiliation")):
        return _with_named_addresses(paper, field("affiliation"))
    paper.untied = addresses(split_list(field("affiliations") or field("affiliation")))
    for name in fields:
        if name.startswith("correspondence_address"):
            add_correspondence(paper, field(name))
    return paper


def _with_named_addresses(paper: Paper, field: str) -> Paper:
    byline = Byline(paper.authors)
    listed, reprint = [], []
    for line in _address_lines(field):
        names, *address = CORRESPONDING.split(line, maxsplit=1)
        if address:
            reprint.append(([name.strip() for name in names.split(";")], address[0]))
        else:
            listed.append(_names_and_address(line, byline))
    return add_addresses(paper, byline, listed, reprint)


def _address_lines(field: str) -> list[str]:
    """Each address ends a line with a full stop. So does an initial, where a line was wrapped."""
    return [plain(line) for line in re.split(r"(?<=\.)(?<![ ,][A-Z]\.) ?\n", field) if line.strip()]


def _names_and_address(line: str, byline: Byline) -> tuple[list[str], str]:
    """From "Roe, Rae; Doe, Jo, Jr., Univ A, Oslo": only the byline shows where the names end."""
    items = line.split("; ")
    last = next((i for i, item in enumerate(items) if item.count(",") > 2), len(items) - 1)
    parts = "; ".join(items[last:]).split(", ", 3)
    for find, size in (
        (byline.named, 3),
        (byline.named, 2),
        (byline.named, 1),
        (byline.resembling, 2),
    ):
        if len(parts) > size and find(name := ", ".join(parts[:size])):
            return [*items[:last], name], ", ".join(parts[size:])
    if last and len(parts) > 2:
        return items[:last], ", ".join(parts[2:])
    return [], line


def _without_latex(value: str) -> str:
    if "\\" in value:
        value = _ACCENT.sub(lambda command: _letter(command[0]), value)
    return _ESCAPE.sub(r"\1", value).replace("``", '"').replace("''", '"')


@lru_cache(maxsize=4096)
def _letter(command: str) -> str:
    try:
        return str(_LATEX.latex_to_text(command))
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):
        # A command such as \href, cut off from its arguments.
        return ""
