"""RIS, from Web of Science, Scopus or a reference manager. It ties no address to an author."""

import re
from typing import TextIO

import rispy

from wildtext.papers.formats.scopus import NO_AUTHOR, electronic_id
from wildtext.papers.formats.web_of_science import accession_number
from wildtext.papers.paper import Author, Damage, Paper, Records, addresses, new_paper, split_list
from wildtext.papers.syntax.text import CUT_SHORT, split_records

_RECORD = re.compile(r"\nTY {1,2}- ")
_END = re.compile(r"\nER {1,2}-")
_ONE_SPACE_TAG = re.compile(r"\n([A-Z][A-Z0-9]) - ")
_TAGS = ("TY", "TI", "T1", "AU", "A1", "AD", "PY", "Y1", "DA", "DO", "AN", "UR", "DB", "C2")
_PARSER = rispy.RisParser(
    mapping={tag: tag for tag in _TAGS},
    list_tags=list(_TAGS[1:]),
    delimiter_tags_mapping={},
    skip_unknown_tags=True,
)


def read(text: TextIO) -> Records:
    for where, record in split_records(text, _RECORD):
        if record.startswith("\nTY - "):
            record = _ONE_SPACE_TAG.sub(r"\n\1  - ", record)
        if not _END.search(record):
            yield Damage(where, CUT_SHORT)
        # rispy drops a record that has no end.
        lines = [line for line in record.split("\n") if line.strip()]
        for tags in _PARSER.parse_lines(iter([*lines, "ER  - "])):
            yield _paper(tags) if len(tags) > 1 else Damage(where, "it has no title, year or id")


def _paper(tags: dict[str, list[str]]) -> Paper:
    def first(*names: str) -> str:
        return next((" ".join(tags[name]) for name in names if name in tags), "")

    names = tags.get("AU", []) + tags.get("A1", [])
    listed = tags.get("AD", [])
    from_scopus = first("DB") == "Scopus"
    if from_scopus:
        listed = [address for line in listed for address in split_list(line)]
    return new_paper(
        first("TI", "T1"),
        first("PY", "Y1", "DA"),
        [Author(name) for name in names if name not in ("", "[Anonymous]", NO_AUTHOR)],
        addresses(listed),
        doi=first("DO"),
        pmid=first("C2") if from_scopus else "",
        wos=accession_number(first("AN")) if first("AN").startswith(("WOS:", "ISI:")) else "",
        scopus=electronic_id(first("UR")),
    )
