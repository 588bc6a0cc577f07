"""The same paper from several exports, kept once, in its fullest version."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from wildtext.papers.correspondence import mark_corresponding
from wildtext.papers.document_types import document_type
from wildtext.papers.paper import Address, Paper
from wildtext.papers.people import Byline
from wildtext.papers.sameness import SHORTEST_TITLE, is_same, letters, title_key

_MOST_COMPARED = 20  # of the papers with one title or id
_BY_TITLE = "same title and first author"
_ID_NAMES = {
    "doi": "DOI",
    "pmid": "PubMed id",
    "wos": "Web of Science id",
    "scopus": "Scopus id",
    "embase": "Embase id",
    "dimensions": "Dimensions id",
    "ieee": "IEEE id",
    "openalex": "OpenAlex id",
    "lens": "Lens id",
}


class Merge(NamedTuple):
    """Two records that were taken for one paper, and why."""

    kept: Paper
    dropped: Paper
    reason: str

    @property
    def is_by_title(self) -> bool:
        """No id connects the two, so a person should check it."""
        return self.reason == _BY_TITLE


class _Group:
    """The records of one paper: a set in a union-find."""

    __slots__ = ("ids", "merged_into", "records")

    def __init__(self, record: Paper) -> None:
        self.records, self.ids = [record], record.ids
        self.merged_into: _Group | None = None

    def root(self) -> "_Group":
        group = self
        while group.merged_into is not None:
            group = group.merged_into
        return group

    def join(self, other: "_Group") -> "_Group":
        larger, smaller = sorted((self, other), key=lambda group: -len(group.records))
        larger.records += smaller.records
        larger.ids = smaller.ids | larger.ids
        smaller.merged_into = larger
        return larger


def merge(records: Iterable[Paper]) -> tuple[list[Paper], list[Merge]]:
    """The papers in the order of their first records, and a `Merge` for each record dropped."""
    titled = [(record, title_key(record.title)) for record in records]
    shared_dois = _shared_dois(titled)
    groups: list[_Group] = []
    by_key: dict[object, list[tuple[Paper, _Group]]] = defaultdict(list)
    for record, title in titled:
        groups.append(group := _Group(record))
        keys: list[object] = list(record.ids.items())
        if record.doi in shared_dois:
            keys.append((record.doi, title))
        if len(title) >= SHORTEST_TITLE:
            keys.append(title)
        for key in keys:
            earlier = by_key[key]
            for other, found in earlier[-_MOST_COMPARED:]:
                root = found.root()
                if root is not group and is_same(other, record, root.ids, group.ids, shared_dois):
                    group = root.join(group)
            if not earlier or earlier[-1][1].root() is not group:
                earlier.append((record, group))
    papers, merges = [], []
    for group in dict.fromkeys(group.root() for group in groups):
        kept = max(group.records, key=_fullness) if len(group.records) > 1 else group.records[0]
        papers.append(kept)
        if dropped := [record for record in group.records if record is not kept]:
            merges += _merges(kept, dropped)
            _complete(kept, dropped, group.ids)
    return papers, merges


def _shared_dois(titled: list[tuple[Paper, str]]) -> set[str]:
    """The DOIs that one export gives to several titles, as a supplement does to its abstracts."""
    first: dict[tuple[str, ...], str] = {}
    shared = set()
    for paper, title in titled:
        # A file can join several databases' exports, which their kinds of id tell apart.
        key = (paper.doi, paper.source_file, *paper.ids)
        if paper.doi and first.setdefault(key, title) != title:
            shared.add(paper.doi)
    return shared


def _merges(kept: Paper, dropped: list[Paper]) -> list[Merge]:
    # An id can connect two records through a third.
    connected, size = set(kept.ids.items()), -1
    while len(connected) > size:
        size = len(connected)
        for record in dropped:
            if not connected.isdisjoint(record.ids.items()):
                connected.update(record.ids.items())
    merges = []
    for record in dropped:
        ids = record.ids.items()
        shared = ids & kept.ids.items() or ids & connected
        reason = f"same {_ID_NAMES[min(shared)[0]]}" if shared else _BY_TITLE
        merges.append(Merge(kept, record, reason))
    return merges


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


def _complete(paper: Paper, others: list[Paper], ids: dict[str, str]) -> None:
    """Give the kept record whatever only the others say."""
    records = [paper, *others]
    paper.ids = ids | paper.ids
    for field in ("title", "year", "journal", "publisher"):
        setattr(paper, field, next(filter(None, (getattr(each, field) for each in records)), ""))
    # Some databases call everything in a journal an article, so a narrower type wins.
    types = {record.document_type for record in records} - {""}
    paper.document_type = document_type(";".join(types - {"other"} or types))
    paper.citations = max((r.citations for r in records if r.citations is not None), default=None)
    if not paper.correspondence:
        _copy_correspondence(max(others, key=lambda other: len(other.correspondence)), paper)
    _copy_asserted_ids(others, paper)


def _copy_correspondence(source: Paper, paper: Paper) -> None:
    if not source.correspondence:
        return
    byline = Byline(paper.authors)
    untied = [address for address in source.untied if address in source.correspondence]
    authors = [author for author in source.authors if author.is_corresponding]
    for author in authors:
        own = [address for address in author.addresses if address in source.correspondence]
        for address in own or untied:
            mark_corresponding(paper, byline.candidates(author.name), address.text)
    for address in () if authors else untied:
        mark_corresponding(paper, [], address.text)


def _copy_asserted_ids(sources: list[Paper], paper: Paper) -> None:
    asserted = {letters(a.text): a.ids for s in sources for a in s.addresses if a.ids and a.text}
    if not asserted:
        return

    def with_ids(address: Address) -> Address:
        return Address(address.text, address.ids or asserted.get(letters(address.text), ()))

    paper.correspondence = set(map(with_ids, paper.correspondence))
    for listed in (paper.untied, *(author.addresses for author in paper.authors)):
        listed[:] = map(with_ids, listed)
