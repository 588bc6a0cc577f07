"""The record that each identifier and each internet domain belongs to."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from wildtext.matcher.text.identifiers import domain_key, identifier_key

_HOME_PAGE = re.compile(
    r"(?:https?://)?(?:www\d?\.|web\.|en\.|english\.)?([^/:?#]+)"
    r"(?:/(?:[a-z]{2}(?:[-_][a-z]{2})?|eng|english|home|index\.\w+|default\.\w+))*/?",
    re.I,
)
_ROR_PREFIX = "https://ror.org/"


class Identifiers(NamedTuple):
    hashes: NDArray[np.uint64]  # sorted
    records: NDArray[np.int32]

    def find(self, key: str) -> int | None:
        wanted = np.uint64(_hash(key))
        place = self.hashes.searchsorted(wanted)
        found = place < len(self.hashes) and self.hashes[place] == wanted
        return int(self.records[place]) if found else None


def id_key(id: str) -> str:
    """The key of a record's own id, exactly as the registry has it."""
    return "=" + id


def build_identifiers(registry: pa.Table) -> Identifiers:
    """A key that several records share goes to the one with the best claim, or on a tie to none."""
    claims: dict[str, list[tuple[tuple[int, ...], int]]] = defaultdict(list)
    columns = (registry[name].to_pylist() for name in ("id", "record", "status", "children"))
    for number, (id, record, status, children) in enumerate(zip(*columns, strict=True)):
        standing = status != "withdrawn", status == "active", len(children)
        claims[id_key(id)].append(((), number))
        if id.startswith(_ROR_PREFIX):
            claims[identifier_key("ror", id)].append(((), number))
        for key, is_declared in dict(_keys(json.loads(record))).items():
            claims[key].append(((is_declared, *standing), number))
    owners = {}
    for key, claimants in claims.items():
        claimants.sort()
        if len(claimants) == 1 or claimants[-1][0] != claimants[-2][0]:
            owners[_hash(key)] = claimants[-1][1]
    hashes = np.array(list(owners), np.uint64)
    order = np.argsort(hashes)
    return Identifiers(hashes[order], np.array(list(owners.values()), np.int32)[order])


def _keys(record: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """Keys, each with whether the record declares it its own."""
    for link in record.get("links") or ():
        if link["type"] == "website" and (home := _HOME_PAGE.fullmatch(link["value"])):
            yield domain_key(home[1]), False
    for domain in record.get("domains") or ():
        yield domain_key(domain), True
    for ids in record.get("external_ids") or ():
        for value in ids.get("all") or ():
            yield identifier_key(ids["type"], str(value)), True


def _hash(key: str) -> int:
    return xxh3_64_intdigest(key.encode(errors="replace"))
