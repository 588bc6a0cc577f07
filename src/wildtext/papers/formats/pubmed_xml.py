"""PubMed's XML, from efetch and the baseline files: articles and books."""

from typing import TextIO

from wildtext.papers.formats.medline import pubmed_addresses
from wildtext.papers.paper import Author, Paper, Records, new_paper
from wildtext.papers.syntax.markup import Element, read_elements, text_of


def read(text: TextIO) -> Records:
    return read_elements(text, "PubmedArticle|PubmedBookArticle", _paper)


def _paper(record: Element) -> Paper:
    def first(*paths: str) -> str:
        return next((found for path in paths if (found := text_of(record.find(path)))), "")

    lists = (
        record.findall("*/Article/AuthorList")
        or record.findall("BookDocument/AuthorList")
        or record.findall("BookDocument/Book/AuthorList")
    )
    written = [each for each in lists if each.get("Type") != "editors"]
    authors = [_author(author) for each in written for author in each.iterfind("Author")]
    # Until 2014 the article itself had one address, the first author's.
    untied = pubmed_addresses(first("*/Article/Affiliation"), [])
    if authors:
        authors[0].addresses += untied
    return new_paper(
        first("*/*/ArticleTitle", "*/ArticleTitle", "*/*/VernacularTitle", "*/Book/BookTitle"),
        first(".//PubDate/Year", ".//PubDate/MedlineDate", ".//ArticleDate/Year"),
        authors,
        [] if authors else untied,
        journal=first("*/Article/Journal/Title"),
        publisher=first("*/Book/Publisher/PublisherName"),
        type=";".join(map(text_of, record.iter("PublicationType"))),
        doi=first("*/ArticleIdList/ArticleId[@IdType='doi']", "*/*/ELocationID[@EIdType='doi']"),
        pmid=first("*/PMID"),
    )


def _author(element: Element) -> Author:
    parts = [text_of(element.find(tag)) for tag in ("LastName", "ForeName", "CollectiveName")]
    author = Author(", ".join(filter(None, parts)))
    for address in element.iter("Affiliation"):
        beside = address.getparent().iterfind("Identifier")
        ids = [
            text_of(id) for id in beside if id.get("Source", "").upper() in ("ROR", "GRID", "ISNI")
        ]
        author.addresses += pubmed_addresses(text_of(address), ids)
    return author
