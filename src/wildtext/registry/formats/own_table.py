"""A user's own table of ids and names as registry records."""

import re
from collections.abc import Iterator
from pathlib import Path

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, open_table
from wildtext.registry.ids import canonical_id, split_ids
from wildtext.registry.schema import Record
from wildtext.registry.shapes import new_record

_COLUMNS = (
    Column("id", usual=("id", "ror_id", "ror", "institution_id", "org_id", "identifier", "code")),
    Column(
        "name",
        usual=("name", "display_name", "institution_name", "institution", "organization"),
        guess=True,
    ),
    Column("aliases", usual=("aliases", "alias", "alternative_names", "synonyms"), required=False),
    Column("acronyms", usual=("acronyms", "acronym", "abbreviation"), required=False),
    Column("city", usual=("city", "town"), required=False),
    Column("region", usual=("region", "state", "province"), required=False),
    Column("country", usual=("country_code", "country"), required=False),
    Column("parent", usual=("parent_id", "parent", "parents"), required=False),
)


def table_records(path: Path) -> Iterator[Record]:
    """One record an id. Further rows with the same id give it further names."""
    rows_by_id: dict[str, list[dict[str, str]]] = {}
    with open_table(path, *_COLUMNS) as table:
        for number, cells in enumerate(table, start=1):
            row = {column.role: "" for column in _COLUMNS}
            row |= {role: cells[position].strip() for role, position in table.position.items()}
            if not (row["id"] and row["name"]):
                raise WildtextError(f"{path}: data row {number} needs both an id and a name")
            rows_by_id.setdefault(canonical_id(row["id"]), []).append(row)
    for id, rows in rows_by_id.items():
        first = rows[0]
        yield new_record(
            id,
            first["name"],
            labels=[(row["name"], None) for row in rows[1:]],
            aliases=_listed(rows, "aliases"),
            acronyms=_listed(rows, "acronyms"),
            place={
                "name": first["city"],
                "country_subdivision_name": first["region"],
                "country_code": _country_code(first["country"]),
            },
            relationships=[("parent", parent, "") for parent in split_ids(first["parent"])],
        )


def _listed(rows: list[dict[str, str]], role: str) -> list[str]:
    names = (name.strip() for row in rows for name in re.split(r"[|;\n]", row[role]))
    return [name for name in dict.fromkeys(names) if name]


def _country_code(written: str) -> str:
    """The ISO code of a country given by code or English name; anything else is kept as written."""
    import pycountry

    try:
        return str(pycountry.countries.lookup(written).alpha_2)
    except LookupError:
        return "GB" if written.upper() == "UK" else written
