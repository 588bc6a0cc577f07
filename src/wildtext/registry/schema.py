"""The table that every registry becomes."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import pyarrow as pa
from pydantic_core import to_json

Record = dict[str, Any]  # in the shape of ROR's schema v2

_TEXTS = pa.list_(pa.string())
REGISTRY = pa.schema(
    {
        "id": pa.string(),
        "name": pa.string(),
        "labels": _TEXTS,
        "aliases": _TEXTS,
        "acronyms": _TEXTS,
        "country": pa.string(),
        "region": pa.string(),
        "region_code": pa.string(),
        "city": pa.string(),
        "latitude": pa.float64(),
        "longitude": pa.float64(),
        "types": _TEXTS,
        "status": pa.string(),
        "parents": _TEXTS,
        "children": _TEXTS,
        "related": _TEXTS,
        "successors": _TEXTS,
        "in_wikipedia": pa.bool_(),
        "record": pa.string(),
    }
)


def registry_table(records: Iterable[Record]) -> pa.Table:
    """Flatten records, a few thousand at a time. The `record` column keeps each whole, as JSON."""
    rows = map(_row, records)
    batches = []
    while batch := list(islice(rows, 5000)):
        batches.append(pa.RecordBatch.from_pylist(batch, REGISTRY))
    return pa.Table.from_batches(batches, REGISTRY)


def _row(record: Record) -> dict[str, Any]:
    def names(kind: str) -> list[str]:
        return [name["value"] for name in record["names"] if kind in name["types"]]

    def linked(kind: str) -> list[str]:
        return [link["id"] for link in record.get("relationships") or () if link["type"] == kind]

    name = (names("ror_display") or [record["names"][0]["value"]])[0]
    place = (record.get("locations") or [{}])[0].get("geonames_details") or {}
    return {
        "id": record["id"],
        "name": name,
        "labels": [label for label in names("label") if label != name],
        "aliases": names("alias"),
        "acronyms": names("acronym"),
        "country": place.get("country_code") or "",
        "region": place.get("country_subdivision_name") or "",
        "region_code": place.get("country_subdivision_code") or "",
        "city": place.get("name") or "",
        "latitude": place.get("lat"),
        "longitude": place.get("lng"),
        "types": record.get("types") or [],
        "status": record.get("status") or "active",
        "parents": linked("parent"),
        "children": linked("child"),
        "related": linked("related"),
        "successors": linked("successor"),
        "in_wikipedia": any(link["type"] == "wikipedia" for link in record.get("links") or ()),
        "record": to_json(record),  # several times as fast as json.dumps
    }
