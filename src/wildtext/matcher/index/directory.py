"""The registry's records by number and by id."""

import json
from functools import cached_property, lru_cache
from typing import Any

import pyarrow as pa

from wildtext.matcher.index.identifiers import Identifiers, build_identifiers
from wildtext.matcher.index.schema import Index, Link
from wildtext.matcher.results import Match
from wildtext.matcher.text.identifiers import find_identifiers


class Directory:
    def __init__(self, registry: pa.Table, index: Index) -> None:
        self.registry = registry
        self._index = index
        self._shown = [registry[column] for column in ("id", "name", "country")]
        self._summary = lru_cache(maxsize=1 << 17)(self._read_summary)

    def match(self, record: int, confidence: float, evidence: str) -> Match:
        return Match(*self._summary(record), confidence, evidence)

    def number(self, id: str) -> int:
        """The record with this id, however it is written; KeyError if there is none."""
        from wildtext.registry.ids import canonical_id

        return self._numbers[id] if id in self._numbers else self._numbers[canonical_id(id)]

    def resolve(self, identifier: str) -> int | None:
        """The record with this id, or with this GRID, ISNI, Wikidata or Funder id."""
        try:
            return self.number(identifier)
        except KeyError:
            written = (
                f"funder {identifier}"
                if identifier.isdigit() and len(identifier) == 9
                else identifier
            )
            found = (self._identifiers.find(each.key) for each in find_identifiers(written))
            return next((record for record in found if record is not None), None)

    @cached_property
    def _identifiers(self) -> Identifiers:
        return build_identifiers(self.registry)

    def whole(self, record: int) -> dict[str, Any]:
        return dict(json.loads(self.registry["record"][record].as_py()))

    def is_active(self, record: int) -> bool:
        return bool(self._index.records["status"][record] == 0)

    def reachable(self, record: int, link: Link, while_inactive: bool = False) -> list[int]:
        """A record and those that its links of one kind lead to, nearest first."""
        offsets, links = self._index.links
        found = [record]
        for each in found:
            if not (while_inactive and self.is_active(each)):
                own = links[offsets[each] : offsets[each + 1]]
                found += [
                    new for new in own["record"][own["link"] == link].tolist() if new not in found
                ]
        return found

    def _read_summary(self, record: int) -> tuple[str, str, str]:
        id, name, country = (column[record].as_py() for column in self._shown)
        return id, name, country

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {id: number for number, id in enumerate(self.registry["id"].to_pylist())}
