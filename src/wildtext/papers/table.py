"""The table of papers: a row for each paper, author and institution."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from hashlib import blake2b
from typing import Any

from wildtext.common.progress import progress
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.results import Match, Result
from wildtext.matcher.text.inputs import correction_key
from wildtext.papers import limits
from wildtext.papers.paper import Address, Paper
from wildtext.registry.hierarchy import Hierarchy, country_code, display_name

logger = logging.getLogger(__name__)

COLUMNS = (
    "paper",
    "doi",
    "title",
    "year",
    "source_file",
    "author_position",
    "author",
    "affiliation",
    "status",
    "match_id",
    "match_name",
    "match_country",
    "match_confidence",
    "top_id",
    "top_name",
)

Row = tuple[Any, ...]

_BATCH = 16_384
_NO_MATCH = ("", "", "", None, "", "")
_NO_ADDRESS = ("", "empty", *_NO_MATCH)


class PaperTable:
    """Matches each distinct address once. Iterating gives the rows of each paper in turn."""

    def __init__(
        self,
        papers: Sequence[Paper],
        matcher: Matcher,
        min_confidence: float | None = None,
        corrections: Mapping[str, Sequence[str]] | None = None,
        tops: Mapping[str, str] | None = None,
    ) -> None:
        self._papers, self._matcher = papers, matcher
        self._min_confidence, self._corrections = min_confidence, corrections or {}
        self._corrected = set(map(correction_key, self._corrections))
        self._record = cache(self._summary)
        self._hierarchy = Hierarchy(matcher.record, tops)
        self._cells: dict[Address, list[Row]] = {}
        listed = list(dict.fromkeys(address for paper in papers for address in paper.addresses))
        with progress(None, "Matching", total=len(listed), unit=" addresses") as bar:
            for start in range(0, len(listed), _BATCH):
                batch = listed[start : start + _BATCH]
                results = self._match([address.text for address in batch])
                self._cells.update(
                    zip(batch, map(self._address_cells, batch, results), strict=True)
                )
                bar.update(len(batch))

    @property
    def statuses(self) -> Counter[str]:
        """How many distinct addresses have each status."""
        return Counter(rows[0][1] for rows in self._cells.values())

    def __iter__(self) -> Iterator[list[Row]]:
        taken: Counter[str] = Counter()
        for paper in self._papers:
            key = _key(paper)
            taken[key] += 1
            key = key if taken[key] == 1 else f"{key} ({taken[key]})"
            head = (key, paper.doi, paper.title, paper.year, paper.source_file)
            yield self._rows(paper, head)

    def _rows(self, paper: Paper, head: Row) -> list[Row]:
        rows: list[Row] = []
        untied, authors = paper.untied, paper.authors
        ties = sum(len(author.addresses) for author in authors)
        if ties > limits.MAX_TIES:
            logger.warning(
                "%s ties over %d addresses to authors; they are left untied",
                head[0],
                limits.MAX_TIES,
            )
            untied, ties = paper.addresses, 0
        # Where the export ties no address to anyone, no author can be said to lack one.
        for position, author in enumerate(authors if ties or not untied else (), 1):
            start = (*head, position, author.name)
            rows += [start + cells for cells in self._distinct(author.addresses) or [_NO_ADDRESS]]
        rows += [(*head, None, "", *cells) for cells in self._distinct(untied)]
        return rows or [(*head, None, "", *_NO_ADDRESS)]

    def _distinct(self, listed: list[Address]) -> list[Row]:
        if len(listed) == 1:
            return self._cells[listed[0]]
        return list(dict.fromkeys(cells for address in listed for cells in self._cells[address]))

    def _match(self, texts: list[str]) -> list[Result]:
        return self._matcher.match(
            texts, min_confidence=self._min_confidence, corrections=self._corrections
        )

    def _address_cells(self, address: Address, result: Result) -> list[Row]:
        matches = result.matches
        if result.status == "too_long":
            # A whole consortium's addresses, given as one.
            found = (
                match for part in self._match(address.text.split(";")) for match in part.matches
            )
            matches = tuple({match.id: match for match in found}.values())
        if address.ids and correction_key(address.text) not in self._corrected:
            matches = self._asserted(address.ids) or matches
        text = address.text or address.ids[0]
        ids = [match.id for match in matches]
        rows = []
        for match in matches:
            top = self._hierarchy.top(match.id, beside=ids)
            shown = self._record(top) if top != match.id else None
            cells = (match.id, match.name, match.country, match.confidence)
            rows.append((text, "matched", *cells, top, (shown or match).name))
        return rows or [(text, "none", *_NO_MATCH)]

    def _asserted(self, ids: tuple[str, ...]) -> tuple[Match, ...]:
        """ROR's ids if any is known: those of other schemes name the same or a wider body."""
        for listed in (
            [id for id in ids if "ror.org" in id],
            [id for id in ids if "grid." in id],
            ids,
        ):
            if found := tuple(dict.fromkeys(filter(None, map(self._record, listed)))):
                return found
        return ()

    def _summary(self, written: str) -> Match | None:
        if (id := self._matcher.resolve(written)) is None:
            return None
        record = self._matcher.record(id)
        return Match(id, display_name(record), country_code(record), 1.0, written)


def _key(paper: Paper) -> str:
    """The same in next month's table, so that two tables can be joined."""
    if paper.ids:
        scheme = "doi" if paper.doi else min(paper.ids)
        return f"{scheme}:{paper.ids[scheme]}"
    about = " ".join([paper.title, paper.year, *(author.name for author in paper.authors[:1])])
    return "title:" + blake2b(about.encode(), digest_size=6).hexdigest()
