"""The TEI header that GROBID extracts from a PDF."""

from typing import TextIO

from wildtext.papers.paper import Address, Author, Paper, Records, addresses, new_paper
from wildtext.papers.syntax.markup import Element, read_elements, text_of


def read(text: TextIO) -> Records:
    return read_elements(text, "TEI", _paper, part_tag="teiHeader")


def _paper(header: Element) -> Paper:
    authors, untied = [], []
    for element in header.iterfind(".//{*}sourceDesc//{*}analytic/{*}author"):
        found = [a for each in element.iterfind("{*}affiliation") for a in _addresses(each)]
        family = text_of(element.find("{*}persName/{*}surname"))
        given = " ".join(map(text_of, element.iterfind("{*}persName/{*}forename")))
        is_corresponding = element.get("role") == "corresp"
        # GROBID puts the addresses that it could not tie to anyone under a nameless author.
        if name := ", ".join(filter(None, (family, given))):
            authors.append(Author(name, found, is_corresponding))
        else:
            untied += found
    dates = (date.get("when") or text_of(date) for date in header.iterfind("{*}fileDesc//{*}date"))
    return new_paper(
        text_of(header.find(".//{*}titleStmt/{*}title")),
        " ".join(dates),
        authors,
        untied,
        journal=text_of(header.find(".//{*}sourceDesc//{*}monogr/{*}title")),
        publisher=text_of(header.find(".//{*}publicationStmt/{*}publisher")),
        doi=text_of(header.find(".//{*}sourceDesc//{*}idno[@type='DOI']")),
    )


def _addresses(affiliation: Element) -> list[Address]:
    printed = affiliation.find("{*}note[@type='raw_affiliation']")
    labels = [label.tag for label in affiliation.iter("{*}label")]
    parts = [*affiliation.iterfind("{*}orgName"), *affiliation.iterfind("{*}address/*")]
    return addresses([text_of(printed, labels) or ", ".join(filter(None, map(text_of, parts)))])
