"""A paper as every export is read: its ids, its authors and their addresses."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from wildtext.common.errors import WildtextError
from wildtext.papers.document_types import document_type

_DOI = re.compile(r"10\.\d{4,9}(?:\.\d+)*/\S+")
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
# A spreadsheet may have formatted the year as a number.
_THOUSANDS = re.compile(r"(?<=^[12])\W(?=\d{3}$)")
_WHOLE_NUMBER = re.compile(r"\s*(\d{1,3}(?:\W?\d{3}){0,2})(?:[.,]0{1,2})?\s*")
# Scopus's BibTeX puts a space inside the entity.
_ENTITY = re.compile(r"& ?(amp;)+|&#?\w{2,8};")
_MARKUP = re.compile(r"</?(?:i|b|u|em|scp|su[bp]|inf|italic|bold|sc|(?:jats|mml):[\w-]+)>", re.I)
_LAST_WORD_IS_EMAIL = re.compile(r"\S@[\w-]+\.\S+$")
_EMAIL_LABEL = re.compile(r"(?:electronic address|e-?mails?(?: address(?:es)?)?) ?:?$", re.I)


class Address(NamedTuple):
    """`ids` are those that the publisher asserted, never a database's own match."""

    text: str
    ids: tuple[str, ...] = ()


@dataclass(slots=True)
class Author:
    name: str
    addresses: list[Address] = field(default_factory=list)
    is_corresponding: bool = False


@dataclass(slots=True)
class Paper:
    """`ids` maps a scheme, such as "doi" or "pmid", to the paper's id in it."""

    title: str
    year: str
    ids: dict[str, str]
    authors: list[Author]
    untied: list[Address]  # those that the export gives to no author
    source_file: str = ""
    journal: str = ""
    publisher: str = ""
    document_type: str = ""  # one of `document_types.TYPES`, or empty
    citations: int | None = None
    correspondence: set[Address] = field(default_factory=set)  # a subset of `addresses`
    caveat: str = ""  # why the addresses may be incomplete, worded for the user

    @property
    def doi(self) -> str:
        return self.ids.get("doi", "")

    @property
    def addresses(self) -> list[Address]:
        tied = [address for author in self.authors for address in author.addresses]
        return list(dict.fromkeys(tied + self.untied))

    @property
    def has_address(self) -> bool:
        return bool(self.untied) or any(author.addresses for author in self.authors)

    def corresponding(self, author: Author | None, address: Address | None) -> bool | None:
        """Whether this author corresponds from this address; None if the export does not say.

        `author` is None for an untied address, and `address` for an author who has none.
        """
        if author is not None and author.is_corresponding:
            return address is None or address in self.correspondence
        if not self.correspondence:
            return None
        return author is None and address in self.correspondence


class Damage(NamedTuple):
    """What a reader yields for a record that it cannot read, or cannot read to its end."""

    where: str
    cause: str


class UnusableExport(WildtextError):
    """An export that lacks the authors' own addresses. Its message says which to make instead."""


Records = Iterable[Paper | Damage]


def new_paper(
    title: str,
    date: str,
    authors: list[Author],
    untied: Iterable[Address] = (),
    *,
    journal: str = "",
    publisher: str = "",
    type: str = "",
    citations: str = "",
    **ids: str,
) -> Paper:
    """A paper from fields as exported. `date` is any text with the year; `doi` may be a URL."""
    if doi := ids.get("doi"):
        found = _DOI.search(unquote(doi) if "doi.org/" in doi else doi)
        ids["doi"] = found[0].rstrip(";,").lower() if found else ""
    if pmid := ids.get("pmid"):
        ids["pmid"] = _digits(pmid)
    year = _YEAR.search(_THOUSANDS.sub("", date))
    count = _digits(citations)
    return Paper(
        plain(title),
        year[0] if year else "",
        {scheme: id for scheme, written in ids.items() if (id := written.strip())},
        authors,
        list(untied),
        journal=plain(journal),
        publisher=plain(publisher),
        document_type=document_type(type),
        citations=int(count) if count else None,
        correspondence={a for each in authors if each.is_corresponding for a in each.addresses},
    )


def _digits(number: str) -> str:
    """Of a whole number, which a spreadsheet may have written "1,234" or "12.0"; else ""."""
    found = _WHOLE_NUMBER.fullmatch(number)
    return "".join(filter(str.isdecimal, found[1])) if found else ""


def addresses(texts: Iterable[str], ids: Iterable[str] = ()) -> list[Address]:
    """The distinct addresses among `texts`. One may be an id with no text."""
    asserted = tuple(filter(None, map(str.strip, ids)))
    cleaned = dict.fromkeys(map(clean_address, texts))
    return [Address(text, asserted) for text in cleaned if text or asserted]


def plain(text: str) -> str:
    """One line, without the entities and italics that databases leave in."""
    if "&" in text:
        text = _ENTITY.sub(lambda found: "&" if found[1] else html.unescape(found[0]), text)
    if "<" in text:
        text = _MARKUP.sub("", text)
    return " ".join(text.split())


def split_list(cell: str) -> list[str]:
    """Split at semicolons, except those that end an entity such as &amp;."""
    return [item.strip() for item in plain(cell).split(";")] if cell.strip() else []


def clean_address(text: str) -> str:
    """One plain line, without the e-mails at its end."""
    text = plain(text)
    if "@" not in text:
        return text.strip(",; ")
    words = text.split()
    while words and _LAST_WORD_IS_EMAIL.search(words[-1][:300]):
        words.pop()
    kept = " ".join(words)
    # An address that is only an e-mail is kept, since its domain can still be matched.
    return (kept[:-30] + _EMAIL_LABEL.sub("", kept[-30:])).strip(",;. ") or text
