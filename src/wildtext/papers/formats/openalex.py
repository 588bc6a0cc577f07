"""OpenAlex's JSON and its website's CSV. Their `institutions` are its own guesses."""

from wildtext.papers.paper import Author, Paper, addresses, new_paper, plain
from wildtext.papers.syntax.objects import Object, listed, objects, text_at
from wildtext.papers.syntax.rows import Cells, Layout, refused_layout

ONLY_GUESSES = (
    "this export has OpenAlex's own guesses at the institutions, and not the authors' addresses; "
    "export the search as RIS, or save the JSON of its API"
)
_TRUNCATED = (
    "OpenAlex lists only the first 100 authors; for the rest, add the JSON of each such work, "
    "fetched alone"
)


def is_work(record: Object) -> bool:
    return "authorships" in record or "openalex.org/W" in text_at(record, "id")


def paper(work: Object) -> Paper:
    found = new_paper(
        text_at(work, "title") or text_at(work, "display_name"),
        text_at(work, "publication_year") or text_at(work, "publication_date"),
        [_author(authorship) for authorship in objects(work.get("authorships"))],
        journal=text_at(work, "primary_location", "source", "display_name"),
        publisher=text_at(work, "primary_location", "source", "host_organization_name"),
        type=text_at(work, "type"),
        citations=text_at(work, "cited_by_count"),
        doi=text_at(work, "doi") or text_at(work, "ids", "doi"),
        pmid=_bare_id(text_at(work, "ids", "pmid")),
        openalex=_bare_id(text_at(work, "id")),
    )
    found.caveat = _TRUNCATED if work.get("is_authors_truncated") else ""
    return found


def _author(authorship: Object) -> Author:
    name = text_at(authorship, "raw_author_name") or text_at(authorship, "author", "display_name")
    # The three spellings of the field, newest first.
    texts = [
        text_at(each, "raw_affiliation_string") for each in objects(authorship.get("affiliations"))
    ]
    texts += map(text_at, listed(authorship.get("raw_affiliation_strings")))
    found = addresses(texts) or addresses([text_at(authorship, "raw_affiliation_string")])
    return Author(plain(name), found, authorship.get("is_corresponding") is True)


def _row_paper(cells: Cells) -> Paper:
    """Bars join the authors, and all their addresses, so nothing shows which are whose."""
    names = cells["authorshipsrawauthorname"] or cells["authorshipsauthordisplayname"]
    authors = [Author(plain(name)) for name in names.split("|") if name]
    found = addresses(cells["authorshipsrawaffiliationstrings"].split("|"))
    if len(authors) == 1:
        is_corresponding = cells["authorshipsiscorresponding"].lower() == "true"
        authors, found = [Author(authors[0].name, found, is_corresponding)], []
    paper = new_paper(
        cells["title"] or cells["displayname"],
        cells["publicationyear"] or cells["publicationdate"],
        authors,
        found,
        journal=cells["primarylocationsourcedisplayname"],
        publisher=cells["primarylocationsourcehostorganizationname"],
        type=cells["type"],
        citations=cells["citedbycount"],
        doi=cells["doi"],
        pmid=_bare_id(cells["idspmid"]),
        openalex=_bare_id(cells["id"]),
    )
    paper.caveat = _TRUNCATED if cells["isauthorstruncated"].lower() == "true" else ""
    return paper


def _bare_id(url: str) -> str:
    return url.rstrip("/").rpartition("/")[2]


CSV = Layout([{"authorshipsrawaffiliationstrings"}], "publicationyear", _row_paper)
CSV_OF_GUESSES = refused_layout(
    [
        {"authorshipsinstitutionsdisplayname"},
        {"authorshipsauthordisplayname"},
        {"authorinstitutionnames", "displayname"},
    ],
    ONLY_GUESSES,
)
