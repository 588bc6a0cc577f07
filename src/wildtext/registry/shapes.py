"""Other publishers' records in the shape of ROR's schema v2."""

from collections.abc import Iterable, Mapping
from typing import Any

from wildtext.registry.ids import canonical_id
from wildtext.registry.schema import Record


def new_record(
    id: str,
    name: str,
    *,
    labels: Iterable[tuple[str, str | None]] = (),
    aliases: Iterable[str] = (),
    acronyms: Iterable[str] = (),
    place: Mapping[str, Any] | None = None,
    relationships: Iterable[tuple[str, str, str]] = (),
    links: Iterable[tuple[str, str | None]] = (),
    **fields: Any,
) -> Record:
    """`labels` are (name, language), `relationships` (type, id, name), `links` (type, URL)."""
    names = [
        (name, None, ["ror_display", "label"]),
        *((label, language, ["label"]) for label, language in labels if label != name),
        *((alias, None, ["alias"]) for alias in aliases),
        *((acronym, None, ["acronym"]) for acronym in acronyms),
    ]
    details = dict.fromkeys(("name", "country_code", "country_name", "lat", "lng")) | {
        key: value for key, value in (place or {}).items() if value not in (None, "")
    }
    geonames_id = details.pop("geonames_id", None)
    located = any(value is not None for value in details.values())
    return {
        "admin": None,
        "domains": [],
        "established": None,
        "external_ids": [],
        "id": canonical_id(id),
        "links": [{"type": kind, "value": url} for kind, url in links if url],
        "locations": [{"geonames_details": details, "geonames_id": geonames_id}] if located else [],
        "names": [{"lang": lang, "types": types, "value": text} for text, lang, types in names],
        "relationships": [
            {"label": label, "type": kind.lower(), "id": canonical_id(other)}
            for kind, other, label in relationships
        ],
        "status": "active",
        "types": [],
    } | fields


def from_json(record: Mapping[str, Any]) -> Record | None:
    """A ROR v1, ROR v2 or OpenAlex record in the v2 shape; None if it is none of these."""
    names = record.get("names")
    if isinstance(names, list) and names and isinstance(names[0], dict):
        return dict(record)
    if "addresses" in record and "name" in record:
        return _from_ror_v1(record)
    if "display_name" in record and "openalex.org" in str(record.get("id")):
        return _from_openalex(record)
    return None


def _from_ror_v1(record: Mapping[str, Any]) -> Record:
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


def _from_openalex(record: Mapping[str, Any]) -> Record:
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
        types=[record["type"]] if record.get("type") else [],
    )
