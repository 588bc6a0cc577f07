"""The table of papers: a row for each paper, author and institution."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b
from typing import Any

from wildtext.common.progress import progress
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.results import Match, Result
from wildtext.matcher.tables.answers import ANSWER_COLUMN, ASSERTED, CORRECTED, MATCHED
from wildtext.matcher.text.inputs import correction_key
from wildtext.papers import limits
from wildtext.papers.attribution import Attributed, Attribution, Cells, is_conditional, named_tops
from wildtext.papers.countries import address_countries
from wildtext.papers.paper import Address, Author, Paper

logger = logging.getLogger(__name__)

COLUMNS = (
    *("paper", "doi", "title", "year", "source_file", "author_position", "author"),
    *("affiliation", "status", "match_id", "match_name", "match_country", "match_confidence"),
    *("top_id", "top_name", "corresponding", "address_country"),
    *("journal", "publisher", "document_type", "citations"),
    *("related_id", "ror_release", ANSWER_COLUMN),
)

Row = tuple[Any, ...]
# An address's cells from `affiliation` to `top_name`, its country, and those from `related_id` on.
_AddressRow = tuple[Row, str, Row]

_ASSERTED = "the publisher's id"
_BATCH = 8192
_CORRESPONDING = {True: "true", False: "false", None: ""}


class PaperTable:
    """Matches each distinct address once. Iterating gives the rows of each paper in turn.

    `statuses`, `ids` and `used_corrections` are complete once it has been iterated.
    `corrected_as` is what the table records as the source of `corrections` and `tops`.
    """

    def __init__(
        self,
        papers: Sequence[Paper],
        matcher: Matcher,
        min_confidence: float | None = None,
        corrections: Mapping[str, Sequence[str]] | None = None,
        tops: Mapping[str, str] | None = None,
        corrected_as: str = CORRECTED,
    ) -> None:
        self._papers, self._matcher, self._release = papers, matcher, matcher.ror_release or ""
        self._min_confidence, self._corrections = min_confidence, corrections or {}
        self._corrected, self._corrected_as = (
            {*map(correction_key, self._corrections)},
            corrected_as,
        )
        self._attribution = Attribution(matcher, tops, corrected_as)
        self._addresses: dict[Address, Attributed] = {}
        self._rows: dict[Address, list[_AddressRow]] = {}
        self._conditional: set[Address] = set()
        self.used_corrections: set[str] = set()

    @property
    def statuses(self) -> Counter[str]:
        """How many distinct addresses are "matched", and how many "none"."""
        return Counter(rows[0][0][1] for rows in self._rows.values())

    @property
    def ids(self) -> set[str]:
        return {id for address in self._addresses.values() for id in address.confidences}

    def __iter__(self) -> Iterator[list[Row]]:
        taken: Counter[str] = Counter()
        for papers in self._matched_batches():
            for paper in papers:
                key = _key(paper)
                taken[key] += 1
                yield self._paper_rows(paper, key if taken[key] == 1 else f"{key} ({taken[key]})")

    def _matched_batches(self) -> Iterator[list[Paper]]:
        """The next batch is matched while the caller writes this one, so that no core waits."""
        batches = list(_batches(self._papers, self._rows))
        total = sum(len(new) for _, new in batches)
        with (
            ThreadPoolExecutor(1) as background,
            progress(None, "Matching", total=total, unit=" addresses") as bar,
        ):
            coming = background.submit(self._match, batches[0][1])
            for number, (papers, new) in enumerate(batches, 1):
                results = coming.result()
                if number < len(batches):
                    coming = background.submit(self._match, batches[number][1])
                self._add_results(new, results)
                bar.update(len(new))
                yield papers

    def _match(self, addresses: list[Address]) -> list[Result]:
        return self._matcher.match(
            map(_text, addresses),
            min_confidence=self._min_confidence,
            corrections=self._corrections,
        )

    def _add_results(self, addresses: list[Address], results: list[Result]) -> None:
        ids = {match.id for result in results for match in result.matches}
        self._attribution.hierarchy.institutions.load_with_links(ids)
        for address, result in zip(addresses, results, strict=True):
            if self._corrected and (key := correction_key(result.text)) in self._corrected:
                self.used_corrections.add(key)
                self._add(address, result.matches, self._corrected_as)
            else:
                matches = address_matches(self._matcher, address, result, self._min_confidence)
                is_asserted = bool(matches) and matches[0].evidence == _ASSERTED
                self._add(address, matches, ASSERTED if is_asserted else MATCHED)

    def _add(self, address: Address, matches: Iterable[Match], source: str) -> None:
        confidences = {match.id: match.confidence for match in matches}
        attributed = self._attribution.address(_text(address), confidences, source)
        self._addresses[address] = attributed
        cells = self._attribution.cells(attributed)
        self._rows[address] = self._address_rows(attributed.text, cells)
        if is_conditional(attributed.placements):
            self._conditional.add(address)

    def _address_rows(self, text: str, cells: list[Cells]) -> list[_AddressRow]:
        country = address_countries(text)
        return [
            ((text, *each[:-2]), country, (each.related_id, self._release, each.wildtext_answer))
            for each in cells
        ]

    def _paper_rows(self, paper: Paper, key: str) -> list[Row]:
        head = (key, paper.doi, paper.title, paper.year, paper.source_file)
        about = (paper.journal, paper.publisher, paper.document_type, paper.citations)
        no_address = [(("", "empty", "", "", "", None, "", ""), "", ("", self._release, ""))]
        in_this_paper = self._conditional_rows(paper)
        rows: list[Row] = []
        for position, author, addresses in _authorships(paper, key):
            start = (*head, position, author.name if author else "")
            for address in addresses or (None,):
                own = (in_this_paper.get(address) or self._rows[address]) if address else no_address
                corresponding = _CORRESPONDING[paper.corresponding(author, address)]
                rows += [
                    (*start, *cells, corresponding, country, *about, *end)
                    for cells, country, end in own
                ]
        return rows

    def _conditional_rows(self, paper: Paper) -> dict[Address, list[_AddressRow]]:
        """The rows of the associated institutions whose university this paper names."""
        addresses = paper.addresses if self._conditional else []
        if self._conditional.isdisjoint(addresses):
            return {}
        named, rows = named_tops(self._addresses[address] for address in addresses), {}
        for address in self._conditional.intersection(addresses):
            attributed = self._addresses[address]
            if any(each.top_among(named) != each.top for each in attributed.placements):
                cells = self._attribution.cells(attributed, named)
                rows[address] = self._address_rows(attributed.text, cells)
        return rows


def address_matches(
    matcher: Matcher, address: Address, result: Result, min_confidence: float | None = None
) -> tuple[Match, ...]:
    """An address's institutions: those that its publisher asserts, or else the matcher's."""
    if address.ids and (ids := _asserted(matcher, address)):
        rows = matcher.records(ids).select(["id", "name", "country"]).to_pylist()
        return tuple(Match(**row, confidence=1.0, evidence=_ASSERTED) for row in rows)
    if result.status != "too_long":
        return result.matches
    # A whole consortium's addresses, given as one.
    parts = matcher.match(address.text.split(";"), min_confidence=min_confidence)
    return tuple({match.id: match for part in parts for match in part.matches}.values())


def asserted_ids(papers: Iterable[Paper], matcher: Matcher) -> dict[str, set[str]]:
    """The ids that publishers assert for each address, by its `correction_key`."""
    asserted = defaultdict(set)
    for address in {address for paper in papers for address in paper.addresses if address.ids}:
        asserted[correction_key(_text(address))].update(_asserted(matcher, address))
    return asserted


def _asserted(matcher: Matcher, address: Address) -> list[str]:
    """ROR's ids if any is known: those of other schemes name the same or a wider body."""
    for scheme in "ror.org", "grid.", "":
        resolved = (matcher.resolve(id) for id in address.ids if scheme in id)
        if found := list(dict.fromkeys(filter(None, resolved))):
            return found
    return []


def _batches(
    papers: Iterable[Paper], known: Iterable[Address]
) -> Iterator[tuple[list[Paper], list[Address]]]:
    """Runs of papers, each with the addresses that no earlier paper has."""
    seen = set(known)
    batch: list[Paper] = []
    new: list[Address] = []
    for paper in papers:
        batch.append(paper)
        unseen = [address for address in paper.addresses if address not in seen]
        seen.update(unseen)
        new += unseen
        if len(new) >= _BATCH:
            yield batch, new
            batch, new = [], []
    yield batch, new


def _authorships(paper: Paper, key: str) -> list[tuple[int | None, Author | None, list[Address]]]:
    """Each author with their position and addresses, then the addresses that are nobody's."""
    ties = sum(len(author.addresses) for author in paper.authors)
    if ties > limits.MAX_TIES:
        logger.warning(
            "%s ties over %d addresses to authors; they are left untied", key, limits.MAX_TIES
        )
        return [(None, None, paper.addresses)]
    # Where the export ties no address to anyone, no author can be said to lack one.
    authors = paper.authors if ties or not paper.untied else []
    tied = [(n, author, _distinct(author.addresses)) for n, author in enumerate(authors, 1)]
    return [*tied, (None, None, _distinct(paper.untied))] if paper.untied or not tied else [*tied]


def _distinct(addresses: list[Address]) -> list[Address]:
    return addresses if len(addresses) < 2 else list(dict.fromkeys(addresses))


def _text(address: Address) -> str:
    return address.text or address.ids[0]


def _key(paper: Paper) -> str:
    """The same in next month's table, so that two tables can be joined."""
    if paper.ids:
        scheme = "doi" if paper.doi else min(paper.ids)
        return f"{scheme}:{paper.ids[scheme]}"
    about = " ".join([paper.title, paper.year, *(author.name for author in paper.authors[:1])])
    return "title:" + blake2b(about.encode(), digest_size=6).hexdigest()
