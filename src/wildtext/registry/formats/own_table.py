"""A user's own table of ids and names as registry records."""

import logging
import re
from collections.abc import Iterator

from wildtext.common.tables import Column, open_table
from wildtext.registry.formats.source import Source
from wildtext.registry.ids import canonical_id, split_ids
from wildtext.registry.schema import Record
from wildtext.registry.shapes import new_record

logger = logging.getLogger(__name__)

_ID_NAMES = ("id", "ror_id", "ror", "institution_id", "org_id", "identifier", "code")
_COLUMNS = (
    Column("id", usual=_ID_NAMES, required=False),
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


def read(source: Source) -> Iterator[Record]:
    """One record an id; further rows give it further names. Without ids, each name is its own."""
    rows_by_id: dict[str, list[dict[str, str]]] = {}
    with open_table(source.file, *_COLUMNS) as table:
        has_ids = "id" in table.position
        if not has_ids and len(table.columns) > len(table.position):
            logger.warning("%s has no column called id, so each name is its own id", table.name)
        for number, cells in enumerate(table, start=1):
            row = {column.role: "" for column in _COLUMNS}
            row |= {role: cells[position].strip() for role, position in table.position.items()}
            id = row["id" if has_ids else "name"]
            if not (id and row["name"]):
                needed = "both an id and a name" if has_ids else "a name"
                raise source.file.error(f"data row {number} needs {needed}")
            rows_by_id.setdefault(id, []).append(row)
    by_key = {_key(id): id for id in rows_by_id}
    unknown_parents = []
    for id, rows in rows_by_id.items():
        first = rows[0]
        written = dict.fromkeys(parent for row in rows for parent in split_ids(row["parent"]))
        # A parent that is not in this table may be in ROR, which is indexed beside it.
        parents = [p if p in rows_by_id else by_key.get(_key(p), canonical_id(p)) for p in written]
        unknown_parents += [parent for parent in parents if parent not in rows_by_id]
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
            relationships=[("parent", parent, "") for parent in parents],
        )
    if unknown_parents:
        logger.warning(
            "%s: %d parent id(s) are not among its ids, such as %r",
            *(source.file.name, len(unknown_parents), unknown_parents[0]),
        )


def _key(id: str) -> str:
    """pandas writes 102 as 102.0 in a column with gaps, and spreadsheets drop leading zeros."""
    number = re.fullmatch(r"(\d+)(?:[.,]0+)?", id)
    return number[1].lstrip("0") if number else canonical_id(id)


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
