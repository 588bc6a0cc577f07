"""A record in the shape of ROR's schema v2, which every format is read into."""

from collections.abc import Iterable, Mapping
from typing import Any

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
        "id": id,
        "links": [{"type": kind, "value": url} for kind, url in links if url],
        "locations": [{"geonames_details": details, "geonames_id": geonames_id}] if located else [],
        "names": [{"lang": lang, "types": types, "value": text} for text, lang, types in names],
        "relationships": [
            {"label": label, "type": kind.lower(), "id": other}
            for kind, other, label in relationships
        ],
        "status": "active",
        "types": [],
    } | fields
