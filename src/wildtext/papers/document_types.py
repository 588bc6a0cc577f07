"""One vocabulary for the document types that each database names in its own way."""

import re
from functools import lru_cache

# Of several types the first listed here wins. So Web of Science's "Article; Proceedings Paper" is
# an article, and PubMed's "Journal Article; Review" is a review.
_NAMES = {
    "correction": "erratum, published erratum, correction erratum, correction addition, errt",
    "retraction": "retraction of publication, retraction notice",
    "preprint": "posted content, working paper",
    "book-review": "review book",
    "meeting-abstract": "abstract, conference abstract, abst",
    "letter": "letter to editor, letter to the editor, reply, correspondence",
    "editorial": "editorial material, comment, article commentary, commentary, note",
    "other": "news, news item, biographical item, obituary, interview",
    "review": "review article, systematic review, scoping review, short survey",
    "article": "journal article, research article, article in press, data paper, case report, "
    "case reports, brief report, rapid communication, methods article, jour, ejour",
    "conference-paper": "proceedings paper, proceedings article, conference proceedings article, "
    "proceeding, inproceedings, conference, conf, cpaper",
    "book-chapter": "chapter, research chapter, book section, book part, inbook, incollection, "
    "reference entry, chap",
    "book": "monograph, edited book, reference book, edbook",
    "dataset": "data",
    "thesis": "dissertation, phdthesis, mastersthesis, thes",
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
