"""Scopus's CSV, and the fields that its RIS and BibTeX share.

Commas join an author's addresses, so they are found by the paper's list of addresses.
"""

import re
from collections import defaultdict, deque

from wildtext.papers.correspondence import mark_corresponding, within_limit
from wildtext.papers.paper import Author, Paper, addresses, new_paper, split_list
from wildtext.papers.people import INITIALS, SUFFIX, Byline, listed_names
from wildtext.papers.syntax.rows import Cells, Layout

NO_AUTHOR = "[No author name available]"

_ELECTRONIC_ID = re.compile(r"(?:2-s2\.0-|scopus\.com/pages/publications/)(\d+)")
_AUTHOR_ID = re.compile(r" ?\(\d+\)$")
_CITED_BY = re.compile(r"Cited By ?:? ?(\d+)", re.I)
# An e-mail, or in RIS the note that follows, such as "CODEN: ABCDE".
_LABELLED = re.compile(r"email:.*|^(?:CODEN|Conference \w+|Funding [\w ]+|References):.*")
_MOST_NAME_WORDS = 8
_MOST_ALIKE = 500  # addresses of one paper that start with the same words


def electronic_id(text: str) -> str:
    """Scopus's number for a paper, from its EID or its link."""
    found = _ELECTRONIC_ID.search(text)
    return found[1] if found else ""


def cited_by(note: str) -> str:
    """The number of citations in a note of RIS or BibTeX."""
    found = _CITED_BY.search(note)
    return found[1] if found else ""


def add_correspondence(paper: Paper, field: str) -> None:
    """From "R. Roe; Univ A, Oslo; email: r@a.no; J. Doe; ...". Any part may be missing."""
    if not field:
        return
    byline = Byline(paper.authors)
    entries: list[tuple[list[Author], list[str]]] = []
    is_open = False
    for item in split_list(field):
        text = _LABELLED.sub("", item).strip()
        if text and text.count(" ") < _MOST_NAME_WORDS and (named := byline.candidates(text)):
            entries.append((named, []))
        elif text and is_open:
            entries[-1][1].append(text)
        elif text:
            entries.append(([], [text]))
        is_open = bool(entries) and text == item
    for named, parts in within_limit(paper, entries):
        # Namesakes can be told apart only by the address.
        if parts or len(named) == 1:
            mark_corresponding(paper, named, ", ".join(parts))


def _paper(cells: Cells) -> Paper:
    short_names = listed_names(cells["authors"])
    full_names = [_AUTHOR_ID.sub("", name) for name in split_list(cells["authorfullnames"])]
    listed = addresses(split_list(cells["affiliations"]))
    items = split_list(cells["authorswithaffiliations"].replace(NO_AUTHOR, ""))
    names = full_names if len(full_names) >= len(items or short_names) else short_names
    if not names:
        names = [", ".join(parts[: _name_size(parts)]) for parts in map(_parts, items)]
    authors = [Author(name) for name in names if name != NO_AUTHOR]
    known = _KnownAddresses([address.text for address in listed])
    for author, item in zip(authors, _item_of_each(authors, items), strict=True):
        author.addresses = addresses(known.split(_parts(item), author.name))
    tied = {address for author in authors for address in author.addresses}
    paper = new_paper(
        cells["title"] or cells["titles"],
        cells["year"],
        authors,
        [address for address in listed if address not in tied],
        journal=cells["sourcetitle"],
        publisher=cells["publisher"],
        type=cells["documenttype"],
        citations=cells.count("citedby"),
        doi=cells["doi"],
        pmid=cells["pubmedid"],
        scopus=electronic_id(cells["eid"] or cells["link"]),
    )
    add_correspondence(paper, cells["correspondenceaddress"])
    return paper


def _item_of_each(authors: list[Author], items: list[str]) -> list[str]:
    """By position, or by family name if an author is left out or an address has a semicolon."""
    if len(items) == len(authors):
        return items
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for index, author in enumerate(authors):
        waiting[_first_word(author.name)].append(index)
    pieces: list[list[str]] = [[] for _ in authors]
    current: list[str] = []
    for item in items:
        if namesakes := waiting.get(_first_word(item)):
            current = pieces[namesakes.popleft()]
        current.append(item)
    return [", ".join(each) for each in pieces]


class _KnownAddresses:
    def __init__(self, texts: list[str]) -> None:
        self._by_start: dict[str, list[list[str]]] = defaultdict(list)
        for parts in sorted(filter(None, map(_parts, texts)), key=len, reverse=True):
            self._by_start[parts[0]].append(parts)
        self._texts = {", ".join(_parts(text)): text for text in texts}

    def split(self, parts: list[str], name: str) -> list[str]:
        """The addresses after an author's name. What the list lacks is an address too."""
        own = _parts(name)
        start = len(own) if parts[: len(own)] == own and len(own) > 1 else _name_size(parts)
        position = next((i for i in range(1, start) if self._at(parts, i)), start)
        found: list[str] = []
        unknown: list[str] = []
        while position < len(parts):
            if known := self._at(parts, position):
                found += [", ".join(unknown), self._texts[", ".join(known)]]
                unknown = []
            else:
                unknown.append(parts[position])
            position += len(known) or 1
        return [*found, ", ".join(unknown)]

    def _at(self, parts: list[str], position: int) -> list[str]:
        """The longest, since one address can be the start of another."""
        alike = self._by_start.get(parts[position], ()) if position < len(parts) else ()
        starting = (a for a in alike[:_MOST_ALIKE] if parts[position : position + len(a)] == a)
        return next(starting, [])


def _name_size(parts: list[str]) -> int:
    """How many parts the name takes: "Roe R.", "Roe, R.", "Roe, Rae" or "Roe, R., Jr."."""
    words = parts[0].split() if parts else []
    has_initials = (
        len(words) > 1 and INITIALS.fullmatch(words[-1]) and words[-1] not in ("Jr.", "Sr.")
    )
    size = 1 if has_initials else 2
    while size < len(parts) and (SUFFIX.fullmatch(parts[size]) or INITIALS.fullmatch(parts[size])):
        size += 1
    return size


def _parts(text: str) -> list[str]:
    return [part for each in text.split(",") if (part := each.strip())]


def _first_word(name: str) -> str:
    return name.replace(",", " ").partition(" ")[0]


LAYOUT = Layout(
    [
        {"authorswithaffiliations"},
        {"eid", "title"},
        {"eid", "authors"},
        {"eid", "affiliations"},
        {"authorsid"},
        {"authors", "title", "year", "sourcetitle"},
        {"authors", "title", "affiliations"},
    ],
    "year",
    _paper,
)
