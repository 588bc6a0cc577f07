"""The registry's records by number and by id."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import pyarrow as pa

from wildtext.matcher.compiled.arrays import Ragged
from wildtext.matcher.compiled.hashing import hash_words, look_up_one
from wildtext.matcher.index.schema import Index, Link
from wildtext.matcher.results import Match
from wildtext.matcher.text.identifiers import find_identifiers, id_key, loose_id_key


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

        record = self.owner([id_key(id), id_key(canonical_id(id)), loose_id_key(id)])
        if record is None:
            raise KeyError(id)
        return record

    def resolve(self, identifier: str) -> int | None:
        """The record with this id, or with this GRID, ISNI, Wikidata or Funder id."""
        with suppress(KeyError):
            return self.number(identifier)
        # Nine digits are a Funder Registry id here, though not amid an address.
        is_bare = identifier.isdigit() and len(identifier) == 9
        found = find_identifiers(f"funder {identifier}" if is_bare else identifier)
        return self.owner([each.key for each in found])

    def owner(self, keys: Sequence[str]) -> int | None:
        """The record of the first of these identifiers or domains that has one."""
        records = look_up_one(self._index.identifiers, hash_words(keys)).tolist()
        return next((record for record in records if record >= 0), None)

    def whole(self, record: int) -> dict[str, Any]:
        return dict(json.loads(self.registry["record"][record].as_py()))

    def is_active(self, record: int) -> bool:
        return bool(self._index.records["status"][record] == 0)

    def reachable(self, record: int, link: Link, while_inactive: bool = False) -> list[int]:
        """A record and those that its links of one kind lead to, nearest first."""
        return reachable(
            self._index.links,
            record,
            link,
            lambda each: not (while_inactive and self.is_active(each)),
        )

    def _read_summary(self, record: int) -> tuple[str, str, str]:
        id, name, country = (column[record].as_py() for column in self._shown)
        return id, name, country


def reachable(links: Ragged, record: int, link: Link, passes: Callable[[int], bool]) -> list[int]:
    """A record and those that links of one kind lead to, through the records that pass."""
    found = [record]
    for each in found:
        if passes(each):
            own = links.rows[links.offsets[each] : links.offsets[each + 1]]
            found += [
                new for new in own["record"][own["link"] == link].tolist() if new not in found
            ]
    return found
