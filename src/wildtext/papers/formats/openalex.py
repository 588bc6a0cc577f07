"""A work from OpenAlex's API or snapshot. Its `institutions` are its own guesses."""

from wildtext.papers.paper import Author, Paper, addresses, new_paper, plain
from wildtext.papers.syntax.objects import Object, listed, objects, text_at


def is_work(record: Object) -> bool:
    return "authorships" in record or "openalex.org/W" in text_at(record, "id")


def paper(work: Object) -> Paper:
    return new_paper(
        text_at(work, "title") or text_at(work, "display_name"),
        text_at(work, "publication_year") or text_at(work, "publication_date"),
        [_author(authorship) for authorship in objects(work.get("authorships"))],
        doi=text_at(work, "doi") or text_at(work, "ids", "doi"),
        pmid=text_at(work, "ids", "pmid").rstrip("/").rpartition("/")[2],
        openalex=text_at(work, "id").rpartition("/")[2],
    )


def _author(authorship: Object) -> Author:
    name = text_at(authorship, "raw_author_name") or text_at(authorship, "author", "display_name")
    # The three spellings of the field, newest first.
    texts = [
        text_at(each, "raw_affiliation_string") for each in objects(authorship.get("affiliations"))
    ]
    texts += map(text_at, listed(authorship.get("raw_affiliation_strings")))
    found = addresses(texts) or addresses([text_at(authorship, "raw_affiliation_string")])
    return Author(plain(name), found)
