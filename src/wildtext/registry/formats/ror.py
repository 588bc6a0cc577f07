"""ROR's records, in schema v2 or v1."""

from collections.abc import Iterator, Mapping
from typing import Any

from wildtext.registry.formats.source import Source
from wildtext.registry.schema import Record
from wildtext.registry.shapes import new_record


def read(source: Source) -> Iterator[Record] | None:
    return source.converted(from_ror, "ROR")


def from_ror(record: Mapping[str, Any]) -> Record | None:
    names = record.get("names")
    if isinstance(names, list) and names and isinstance(names[0], dict):
        return dict(record)
    return _from_v1(record) if "addresses" in record and "name" in record else None


def _from_v1(record: Mapping[str, Any]) -> Record:
    address = (record["addresses"] or [{}])[0]
    city = address.get("geonames_city") or {}
    return new_record(
        record["id"],
        record["name"],
        labels=[(label["label"], label.get("iso639")) for label in record.get("labels") or ()],
        aliases=record.get("aliases") or (),
        acronyms=record.get("acronyms") or (),
        place={
            **(record.get("country") or {}),
            "name": address.get("city"),
            "country_subdivision_name": (city.get("geonames_admin1") or {}).get("name")
            or address.get("state"),
            "lat": address.get("lat"),
            "lng": address.get("lng"),
            "geonames_id": city.get("id"),
        },
        relationships=[
            (link["type"], link["id"], link.get("label"))
            for link in record.get("relationships") or ()
        ],
        links=[
            *(("website", url) for url in record.get("links") or ()),
            ("wikipedia", record.get("wikipedia_url")),
        ],
        established=record.get("established"),
        external_ids=[
            {
                "all": [ids["all"]] if isinstance(ids["all"], str) else ids["all"],
                "preferred": ids.get("preferred"),
                "type": kind.lower(),
            }
            for kind, ids in (record.get("external_ids") or {}).items()
        ],
        status=record.get("status") or "active",
        types=[kind.lower() for kind in record.get("types") or ()],
    )
