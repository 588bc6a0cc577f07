"""OpenAlex's institutions."""

from collections.abc import Iterator, Mapping
from typing import Any

from wildtext.registry.formats.source import Source
from wildtext.registry.schema import Record
from wildtext.registry.shapes import new_record


def read(source: Source) -> Iterator[Record] | None:
    return source.converted(from_openalex, "OpenAlex")


def from_openalex(record: Mapping[str, Any]) -> Record | None:
    if "display_name" not in record or "openalex.org" not in str(record.get("id")):
        return None
    geo = record.get("geo") or {}
    translations = (record.get("international") or {}).get("display_name") or {}
    languages = {name: language for language, name in dict(translations).items() if name}
    return new_record(
        record["id"],
        record["display_name"] or record["id"],
        labels=languages.items(),
        aliases=record.get("display_name_alternatives") or (),
        acronyms=record.get("display_name_acronyms") or (),
        place={
            "name": geo.get("city"),
            "country_code": record.get("country_code") or geo.get("country_code"),
            "country_name": geo.get("country"),
            "country_subdivision_name": geo.get("region"),
            "lat": geo.get("latitude"),
            "lng": geo.get("longitude"),
        },
        relationships=[
            (link["relationship"], link["id"], link.get("display_name"))
            for link in record.get("associated_institutions") or ()
            if link.get("id") and link.get("relationship")
        ],
        links=[
            ("website", record.get("homepage_url")),
            ("wikipedia", (record.get("ids") or {}).get("wikipedia")),
        ],
        status=record.get("status") or "active",
        types=[record["type"]] if record.get("type") else [],
    )
