"""One vocabulary for the document types that each database names in its own way."""

import re
from functools import lru_cache

# The first type that fits wins, so Web of Science's "Article; Proceedings Paper" is an article,
# as in the Leiden Ranking, and PubMed's "Journal Article; Review" is a review.
_NAMES = {
    "correction": "erratum, published erratum, erratum correction, correction addition",
    "retraction": "retraction of publication, retraction notice",
    "preprint": "posted content, working paper",
    "book-review": "review book",
    "meeting-abstract": "abstract, conference abstract",
    "letter": "letter to the editor, reply, comment reply, correspondence",
    "editorial": "editorial material, comment, article commentary, commentary, note",
    "other": "news, news item, biographical item, obituary, interview",
    "book-chapter": "chapter, book section, book part, inbook, incollection, reference entry",
    "review": "review article, systematic review, short survey, literature review",
    "article": "journal article, research article, article in press, data paper, case report, "
    "case reports, brief report, rapid communication, methods article",
    "conference-paper": "proceedings paper, proceedings article, proceeding, inproceedings, "
    "conference proceeding",
    "book": "monograph, edited book, authored book, reference book",
    "dataset": "data set",
    "thesis": "dissertation, phdthesis, mastersthesis",
}
TYPES = tuple(sorted(_NAMES))

_NOT_LETTERS = re.compile(r"[^a-z]+")
_KEYS = {
    name: {_NOT_LETTERS.sub("", each) for each in (name, *others.split(","))}
    for name, others in _NAMES.items()
}


@lru_cache(maxsize=4096)
def document_type(written: str) -> str:
    """The one of `TYPES` for a database's type, or several between semicolons; "" for none."""
    keys = {_NOT_LETTERS.sub("", each) for each in written.lower().split(";")} - {""}
    return next((name for name in _KEYS if keys & _KEYS[name]), "other" if keys else "")
