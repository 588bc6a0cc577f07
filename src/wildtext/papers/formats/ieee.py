"""IEEE Xplore's CSV: the nth affiliation is the nth author's."""

import re

from wildtext.papers.paper import Author, Paper, addresses, new_paper, plain, split_list
from wildtext.papers.syntax.rows import Cells, Layout

_ARTICLE_NUMBER = re.compile(r"arnumber=(\d+)")
_TYPES = {
    "Articles": "article",
    "Journals": "article",
    "Magazines": "article",
    "Conferences": "conference-paper",
    "Chapters": "book-chapter",
    "Books": "book",
}


def _paper(cells: Cells) -> Paper:
    authors = [Author(name) for name in split_list(cells["authors"]) if name]
    listed = split_list(cells["authoraffiliations"])
    if len(listed) > len(authors):
        listed = plain(cells["authoraffiliations"]).split("; ")
    listed = ["" if text == "NA" else text for text in listed]
    # A semicolon inside an address puts the two lists out of step.
    in_step = len(listed) == len(authors)
    if in_step:
        for author, text in zip(authors, listed, strict=True):
            author.addresses = addresses([text])
    number = _ARTICLE_NUMBER.search(cells["pdflink"])
    return new_paper(
        cells["documenttitle"],
        cells["publicationyear"] or cells["year"],
        authors,
        [] if in_step else addresses(listed),
        journal=cells["publicationtitle"],
        publisher=cells["publisher"],
        type=_document_type(cells["documentidentifier"]),
        citations=cells.count("articlecitationcount"),
        doi=cells["doi"],
        ieee=number[1] if number else "",
    )


def _document_type(collection: str) -> str:
    """From "IEEE Journals", "IET Conferences" and the like."""
    return _TYPES.get(collection.rpartition(" ")[2], collection)


LAYOUT = Layout(
    [{"documenttitle", "authoraffiliations"}, {"documenttitle", "authors"}],
    "publicationyear",
    _paper,
)
