"""A DOI from DataCite's REST API. Its creators are the authors; its contributors are not."""

from typing import Any

from wildtext.papers.paper import Address, Author, Paper, addresses, new_paper, plain
from wildtext.papers.syntax.objects import Object, listed, objects, text_at


def is_work(record: Object) -> bool:
    return record.get("type") == "dois" or "creators" in _attributes(record)


def paper(record: Object) -> Paper:
    work = _attributes(record)
    return new_paper(
        text_at(work, "titles", "title"),
        text_at(work, "publicationYear"),
        [_author(creator) for creator in objects(work.get("creators"))],
        journal=text_at(work, "container", "title"),
        publisher=text_at(work, "publisher") or text_at(work, "publisher", "name"),
        type=text_at(work, "types", "resourceTypeGeneral"),
        citations=text_at(work, "citationCount"),
        doi=text_at(work, "doi") or text_at(record, "id"),
    )


def _attributes(record: Object) -> Object:
    return (objects(record.get("attributes")) or [record])[0]


def _author(creator: Object) -> Author:
    parts = (text_at(creator, "familyName"), text_at(creator, "givenName"))
    name = plain(text_at(creator, "name") or ", ".join(filter(None, parts)))
    given = listed(creator.get("affiliation") or creator.get("affiliations"))
    found = [address for each in given for address in _addresses(each)]
    # An institution can itself be a creator.
    own_ids = [text_at(id, "nameIdentifier") for id in objects(creator.get("nameIdentifiers"))]
    if not found and (ror_ids := [id for id in own_ids if "ror.org/" in id]):
        found = addresses([name], ror_ids)
    return Author(name, found)


def _addresses(affiliation: Any) -> list[Address]:
    text = text_at(affiliation, "name") or text_at(affiliation)
    return addresses([text], [text_at(affiliation, "affiliationIdentifier")])
