"""The same paper from several exports, kept once, in its fullest version."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from anyascii import anyascii

from wildtext.papers.paper import Address, Paper
from wildtext.papers.people import name_words

_NOT_LETTERS = re.compile(r"[^a-z0-9]+")
_SHORTEST_TITLE = 20  # in letters; "Editorial" and "Book reviews" tell nothing
_MOST_COMPARED = 20  # of the papers with one title or id


@dataclass(slots=True, eq=False)
class _Work:
    versions: list[Paper]
    ids: dict[str, str]
    title: str
    merged_into: "_Work | None" = None


class Merge(NamedTuple):
    """Two records that were taken for one paper, and why."""

    kept: Paper
    dropped: Paper
    reason: str


def merge(records: Iterable[Paper]) -> tuple[list[Paper], list[Merge]]:
    """The papers in the order of their first records, and a `Merge` for each record dropped."""
    works: list[_Work] = []
    by_key: dict[str, list[_Work]] = defaultdict(list)
    for record in records:
        work = _Work([record], dict(record.ids), _letters(record.title))
        works.append(work)
        keys = [f"{scheme} {id}" for scheme, id in record.ids.items()]
        # Under the two together a paper is found however many share its DOI or its title.
        keys = [*(f"{key} {work.title[:30]}" for key in keys[:1]), *keys]
        if len(work.title) >= _SHORTEST_TITLE:
            keys.append(work.title)
        for key in keys:
            earlier = by_key[key]
            for other in map(_current, earlier[-_MOST_COMPARED:]):
                if other is not work and _is_same(other, work):
                    work = _join(other, work)
            if not earlier or _current(earlier[-1]) is not work:
                earlier.append(work)
    papers, merges = [], []
    for work in works:
        if work.merged_into is None:
            papers.append(kept := _fullest(work))
            merges += [Merge(kept, v, _reason(kept, v)) for v in work.versions if v is not kept]
    return papers, merges


def _reason(kept: Paper, dropped: Paper) -> str:
    shared = [scheme for scheme, id in dropped.ids.items() if kept.ids[scheme] == id]
    return f"same {shared[0]}" if shared else "same title and first author"


def _is_same(one: _Work, other: _Work) -> bool:
    agreeing = {s: one.ids[s] == other.ids[s] for s in one.ids.keys() & other.ids.keys()}
    if not all(agreeing.values()):
        # A database can list a paper twice, but meeting abstracts and chapters also share a DOI.
        return agreeing.get("doi", False) and one.title == other.title
    if agreeing:
        return True
    return one.title == other.title and _same_year_and_author(one.versions[0], other.versions[0])


def _same_year_and_author(one: Paper, other: Paper) -> bool:
    # A paper is often online in the year before it is in print.
    if one.year and other.year and abs(int(one.year) - int(other.year)) > 1:
        return False
    if not (one.authors and other.authors):
        return not (one.authors or other.authors) and one.year == other.year
    family, words = (name_words(p.authors[0].name.partition(",")[0]) for p in (one, other))
    return family == words or any(len(word) > 1 and word in words for word in family)


def _join(kept: _Work, other: _Work) -> _Work:
    if len(kept.versions) < len(other.versions):
        kept, other = other, kept
    kept.versions += other.versions
    kept.ids = other.ids | kept.ids
    other.merged_into = kept
    return kept


def _current(work: _Work) -> _Work:
    while work.merged_into is not None:
        work = work.merged_into
    return work


def _fullest(work: _Work) -> Paper:
    """The version with the most addresses, given whatever ids the others have for it or them."""
    if len(work.versions) == 1:
        return work.versions[0]
    paper = max(work.versions, key=_fullness)
    paper.ids = work.ids
    paper.title = paper.title or max((version.title for version in work.versions), key=len)
    paper.year = paper.year or max(version.year for version in work.versions)
    asserted = {
        _letters(a.text): a.ids for v in work.versions for a in v.addresses if a.ids and a.text
    }
    for listed in (
        (paper.untied, *(author.addresses for author in paper.authors)) if asserted else ()
    ):
        listed[:] = [Address(a.text, a.ids or asserted.get(_letters(a.text), ())) for a in listed]
    return paper


def _fullness(paper: Paper) -> tuple[int, ...]:
    listed = paper.addresses
    return (
        len(listed),
        sum(len(author.addresses) for author in paper.authors),
        sum(bool(address.ids) for address in listed),
        # Web of Science abbreviates, and whole words match better.
        sum(len(address.text) for address in listed),
        len(paper.authors),
    )


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", (text if text.isascii() else anyascii(text)).lower())
