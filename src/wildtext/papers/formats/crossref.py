"""A work from Crossref's REST API."""

from typing import Any

from wildtext.papers.paper import Address, Author, Paper, addresses, new_paper, plain
from wildtext.papers.syntax.objects import Object, listed, objects, text_at

_DATES = ("issued", "published", "published-print", "published-online", "posted", "created")


def is_work(record: Object) -> bool:
    return "DOI" in record or any("family" in each for each in objects(record.get("author")))


def paper(work: Object) -> Paper:
    years = (text_at(work, date, "date-parts") for date in _DATES)
    authors = [_author(author) for author in objects(work.get("author"))]
    return new_paper(
        text_at(work, "title"),
        next(filter(None, years), ""),
        authors,
        journal=text_at(work, "container-title"),
        publisher=text_at(work, "publisher"),
        type=text_at(work, "type"),
        citations=text_at(work, "is-referenced-by-count"),
        doi=text_at(work, "DOI"),
    )


def _author(author: Object) -> Author:
    name = ", ".join(filter(None, (text_at(author, part) for part in ("family", "given", "name"))))
    found = [address for each in listed(author.get("affiliation")) for address in _addresses(each)]
    return Author(plain(name), found)


def _addresses(affiliation: Any) -> list[Address]:
    if not isinstance(affiliation, dict):
        return addresses([text_at(affiliation)])
    fields = ("department", "name", "place")
    parts = [text_at(part) for field in fields for part in listed(affiliation.get(field))]
    # Crossref adds matches of its own, and marks them so.
    ids = [id for id in objects(affiliation.get("id")) if id.get("asserted-by") != "crossref"]
    return addresses([", ".join(filter(None, parts))], [text_at(id, "id") for id in ids])
