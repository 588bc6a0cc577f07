"""From the institutions of a paper's addresses to their cells in the table of papers."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from wildtext.matcher.matcher import Matcher
from wildtext.matcher.tables.answers import CORRECTED, MATCHED, Answer, checksum
from wildtext.papers.hierarchy import Hierarchy, Placement


class Cells(NamedTuple):
    """The columns that follow from one institution of an address."""

    status: str
    match_id: str
    match_name: str
    match_country: str
    match_confidence: float | None
    top_id: str
    top_name: str
    related_id: str
    wildtext_answer: str


class Attributed(NamedTuple):
    """An address with its institutions, surest first. `source` says who chose them."""

    text: str
    confidences: dict[str, float]
    placements: list[Placement]
    source: str


class Attribution:
    """`tops` are a person's, and `tops_source` is what the table records of them."""

    def __init__(
        self, matcher: Matcher, tops: Mapping[str, str] | None = None, tops_source: str = CORRECTED
    ) -> None:
        self.hierarchy = Hierarchy(matcher, tops)
        self._tops_source = tops_source

    def address(self, text: str, confidences: dict[str, float], source: str) -> Attributed:
        return Attributed(text, confidences, self.hierarchy.place([*confidences], text), source)

    def cells(self, address: Attributed, named: Collection[str] = ()) -> list[Cells]:
        """A row's worth for each institution. `named` are the tops that the paper names."""
        ids, text_checksum = tuple(address.confidences), checksum(address.text)
        rows = []
        for (id, confidence), placement in zip(
            address.confidences.items(), address.placements, strict=True
        ):
            top = placement.top_among(named)
            top_source = self._tops_source if id in self.hierarchy.overrides else MATCHED
            answer = Answer(address.source, text_checksum, confidence, ids, (id,), top, top_source)
            (name, country), top_name = self.describe(id), self.describe(top)[0]
            related = "|".join(placement.related)
            rows.append(
                Cells("matched", id, name, country, confidence, top, top_name, related, str(answer))
            )
        if rows:
            return rows
        answer = Answer(address.source, text_checksum, None, (), ())
        return [Cells("none", "", "", "", None, "", "", "", str(answer))]

    def describe(self, id: str) -> tuple[str, str]:
        """The name and the country."""
        found = self.hierarchy.institutions.get(id)
        return (found.name, found.country) if found else ("", "")


def named_tops(addresses: Iterable[Attributed]) -> set[str]:
    return {placement.top for address in addresses for placement in address.placements}


def is_conditional(placements: Sequence[Placement]) -> bool:
    """Whether an address's tops depend on the rest of its paper."""
    return any(placement.related for placement in placements)
