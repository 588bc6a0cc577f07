"""The Lens's JSON, from its website or API. Its other exports have no addresses."""

from wildtext.papers.paper import Author, Paper, addresses, new_paper, plain
from wildtext.papers.syntax.objects import Object, listed, objects, text_at
from wildtext.papers.syntax.rows import refused_layout

NO_ADDRESSES = "the Lens leaves the authors' addresses out of this format; export JSON instead"
_GUESSED = (
    "the Lens gives its own guess at an institution in place of the address, and that was read; "
    "for the addresses, export from another database"
)


def is_work(record: Object) -> bool:
    # A patent has a Lens id too, and its title further down.
    return "lens_id" in record and not record.keys().isdisjoint(("title", "authors"))


def paper(work: Object) -> Paper:
    ids = {text_at(id, "type"): text_at(id, "value") for id in objects(work.get("external_ids"))}
    types = [work.get("publication_type"), *listed(work.get("publication_supplementary_type"))]
    authors = objects(work.get("authors"))
    found = new_paper(
        text_at(work, "title"),
        text_at(work, "year_published") or text_at(work, "date_published"),
        [_author(author) for author in authors],
        journal=text_at(work, "source", "title"),
        publisher=text_at(work, "source", "publisher"),
        type=";".join(map(text_at, types)),
        citations=text_at(work, "scholarly_citations_count"),
        doi=ids.get("doi", ""),
        pmid=ids.get("pmid", ""),
        lens=text_at(work, "lens_id"),
    )
    if any(_is_guess(each) for author in authors for each in objects(author.get("affiliations"))):
        found.caveat = _GUESSED
    return found


def _author(author: Object) -> Author:
    parts = (text_at(author, part) for part in ("last_name", "first_name", "collective_name"))
    given = objects(author.get("affiliations"))
    texts = (text_at(each, "name_original") or text_at(each, "name") for each in given)
    return Author(plain(", ".join(filter(None, parts))), addresses(texts))


def _is_guess(affiliation: Object) -> bool:
    is_matched = any(affiliation.get(key) for key in ("ids", "grid_id", "grid"))
    return is_matched and not affiliation.get("name_original")


CSV = refused_layout([{"lensid", "title"}], NO_ADDRESSES)
