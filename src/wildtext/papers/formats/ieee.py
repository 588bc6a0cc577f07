"""IEEE Xplore's CSV: the nth affiliation is the nth author's."""

import re

from wildtext.papers.paper import Author, Paper, addresses, new_paper, plain, split_list
from wildtext.papers.syntax.rows import Cells, Layout

_ARTICLE_NUMBER = re.compile(r"arnumber=(\d+)")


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
        doi=cells["doi"],
        ieee=number[1] if number else "",
    )


LAYOUT = Layout(
    [{"documenttitle", "authoraffiliations"}, {"documenttitle", "authors"}],
    "publicationyear",
    _paper,
)
