"""Whether two records are the same paper."""

import re
from collections.abc import Collection

from anyascii import anyascii

from wildtext.papers.paper import Paper
from wildtext.papers.people import is_same_person

SHORTEST_TITLE = 20  # in letters; "Editorial" and "Book reviews" tell nothing

_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_WORD = re.compile(r"[a-z0-9]+")
# Scopus appends the title in each of the paper's other languages, which may have brackets too.
_BRACKETED_END = re.compile(r"(?<=.{20})\[((?:[^\[\]]|\[[^\[\]]*+\])++)\]\W*+$")
_MOST_TRANSLATIONS = 3
# A short ending such as "[Part 2]" or "[Letter]" tells two papers apart.
_MARKER = re.compile(r"[a-z]+|(?=[ -~]{,14}$).*(?:\d|\bpart\b|\breply\b).*", re.IGNORECASE)
_LEAST_SHARED_WORDS = 0.8
_ENGLISH = {"and", "by", "for", "from", "of", "on", "the", "to", "with"}
_FILLERS = {"and", "ann", "for", "int", "jou", "pro", "the"}  # as stems of journals' names
# A paper in one of these forms often has the title and authors of a later article.
_FORERUNNERS = {"meeting-abstract", "preprint", "thesis", "dataset", "correction", "retraction"}
_FIRST_AUTHORS = 3


def letters(text: str) -> str:
    """The letters and digits, in lower-case ASCII."""
    ascii = text if text.isascii() else anyascii(text)
    return ascii.encode().lower().translate(None, _NOT_LETTERS).decode()


def title_key(title: str) -> str:
    for _ in range(_MOST_TRANSLATIONS if "]" in title else 0):
        if (end := _BRACKETED_END.search(title)) and not _MARKER.fullmatch(end[1]):
            title = title[: end.start()]
    return letters(title)


def is_same(
    one: Paper,
    other: Paper,
    ids: dict[str, str],
    other_ids: dict[str, str],
    shared_dois: Collection[str],
) -> bool:
    """The ids are each record's together with those of the records already merged with it."""
    agrees = {scheme: ids[scheme] == other_ids[scheme] for scheme in ids.keys() & other_ids.keys()}
    if not agrees:
        return _is_same_without_ids(one, other)
    if all(agrees.values()) and agrees.keys() != {"doi"}:
        return True
    if not agrees.get("doi"):
        return False
    # A DOI alone is not enough: a supplement's abstracts can share one, and so can letters.
    if not all(agrees.values()) or ids["doi"] in shared_dois:
        is_anonymous = not (one.authors or other.authors)
        return _same_title(one, other) and (is_anonymous or _same_first_author(one, other))
    if _similar_titles(one.title, other.title):
        return _share_an_author(one, other)
    return (
        _may_be_translations(one.title, other.title)
        and "meeting-abstract" not in (one.document_type, other.document_type)
        and len(one.authors) == len(other.authors)
        and _same_first_author(one, other)
    )


def _is_same_without_ids(one: Paper, other: Paper) -> bool:
    types = {one.document_type, other.document_type} - {""}
    journal, other_journal = _journal_stems(one.journal), _journal_stems(other.journal)
    return (
        _same_title(one, other)
        and _same_first_author(one, other)
        # A paper is often online in the year before it is in print.
        and not (one.year and other.year and abs(int(one.year) - int(other.year)) > 1)
        and not (len(types) > 1 and types & _FORERUNNERS)
        and not (journal and other_journal and journal.isdisjoint(other_journal))
    )


def _same_title(one: Paper, other: Paper) -> bool:
    return title_key(one.title) == title_key(other.title)


def _similar_titles(one: str, other: str) -> bool:
    """Databases differ in subtitles, formulas and spelling. A missing title is like any."""
    words, other_words = _words(one), _words(other)
    least = _LEAST_SHARED_WORDS * min(len(words), len(other_words))
    return len(words & other_words) >= least or title_key(one) == title_key(other)


def _may_be_translations(one: str, other: str) -> bool:
    """Two English titles of one paper would share some of their longer words."""
    words, other_words = _words(one), _words(other)
    if words.isdisjoint(_ENGLISH) or other_words.isdisjoint(_ENGLISH):
        return True
    return sum(len(word) > 4 for word in words & other_words) >= 2


def _same_first_author(one: Paper, other: Paper) -> bool:
    return bool(one.authors and other.authors) and is_same_person(
        one.authors[0].name, other.authors[0].name
    )


def _share_an_author(one: Paper, other: Paper) -> bool:
    """Among the first few, since one database may put a consortium first. No authors fit any."""
    names, others = ([a.name for a in paper.authors[:_FIRST_AUTHORS]] for paper in (one, other))
    return not (names and others) or any(is_same_person(a, b) for a in names for b in others)


def _journal_stems(name: str) -> set[str]:
    """Three letters of each word, which an abbreviation keeps."""
    return {word[:3] for word in _words(name) if len(word) > 2} - _FILLERS


def _words(text: str) -> set[str]:
    return set(_WORD.findall(anyascii(text).lower()))
