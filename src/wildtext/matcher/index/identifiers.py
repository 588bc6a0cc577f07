"""The record that each identifier and each internet domain belongs to."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from wildtext.matcher.compiled.arrays import Floats, Indices, Ragged
from wildtext.matcher.compiled.hashing import hash_table, hash_words
from wildtext.matcher.text.identifiers import domain_key, id_key, identifier_key, loose_id_key
from wildtext.registry.ids import ROR_PREFIX, canonical_id

_HOME_PAGE = re.compile(
    r"(?:https?://)?(?:www\d?\.|web\.|en\.|english\.)?([^/:?#]+)"
    r"(?:/(?:[a-z]{2}(?:[-_][a-z]{2})?|eng|english|home|index\.\w+|default\.\w+))*/?",
    re.I,
)


def read_identifiers(registry: pa.Table) -> list[dict[str, bool]]:
    """Each record's keys, with whether it declares them its own."""
    records = (text for chunk in registry["record"].chunks for text in chunk.to_pylist())
    return [dict(_keys(json.loads(record))) for record in records]


def build_identifiers(
    ids: list[str], keys: list[dict[str, bool]], replacements: Indices, popularity: Floats
) -> Ragged:
    """A key that several records share goes to the most popular, or on a tie to none.

    A withdrawn record's keys go to its replacement, except its own `id_key`.
    """
    claims: dict[str, set[tuple[bool, float, int]]] = defaultdict(set)
    for id, own, record in zip(ids, keys, replacements.tolist(), strict=True):
        ror = {identifier_key("ror", id): True} if canonical_id(id).startswith(ROR_PREFIX) else {}
        for key, is_declared in (own | ror).items() if record >= 0 else ():
            claims[key].add((is_declared, float(popularity[record]), record))
    owners = {id_key(canonical_id(id)): record for record, id in enumerate(ids)}
    owners |= {id_key(id): record for record, id in enumerate(ids)}
    loose = [(loose_id_key(id), record) for record, id in enumerate(ids) if ROR_PREFIX not in id]
    sharers = Counter(key for key, _ in loose)
    owners |= {key: record for key, record in loose if sharers[key] == 1}
    for key, claimants in claims.items():
        *others, best = sorted(claimants)
        if not others or others[-1][:2] != best[:2]:
            owners[key] = best[2]
    return hash_table(hash_words(list(owners)), list(owners.values()))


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
