"""Tables of affiliation strings with the ids of the institutions they name."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, open_table
from wildtext.registry.ids import id_finder, split_ids

AFFILIATION_NAMES = (
    "affiliation",
    "affiliations",
    "raw_affiliation_string",
    "raw_affiliation",
    "original_affiliation",
    "affiliation_string",
    "text",
    "institution",
    "institutions",
    "institution_name",
    "organization",
    "organisation",
    "organization_name",
    "organisation_name",
    "employer",
    "company",
    "company_name",
)

LABELLED = pa.schema({"text": pa.string(), "ids": pa.list_(pa.string()), "count": pa.int64()})

_GROUPED = re.compile(r"\d{1,3}(?:[,\s']\d{3})+|\d{1,3}(?:\.\d{3}){2,}")
_NUMBER = re.compile(r"\d{1,15}(?:[.,]\d+)?|\d(?:[.,]\d+)?[Ee]\+?(?:0?\d|1[0-4])")
# A bare "id" comes last, since beside any of the others it numbers the rows.
ID_NAMES = (
    *("ids", "ror_ids", "ror_id", "ror", "institution_ids", "institution_id"),
    *("labels", "label", "match_id", "id"),
)
COUNT_NAMES = ("count", "frequency", "occurrences")
_ALLOWED = pa.field("allowed_ids", pa.list_(pa.string()))


def label_ids(cell: str) -> list[str]:
    """The ids in a label. An empty cell or "none" says that the string names no institution."""
    return [id for id in split_ids(cell) if id.lower() != "none"]


def read_labelled(path: Path | str, **options: Any) -> pa.Table:
    """The whole of `labelled_batches`. A column of counts is not read: each row counts once."""
    batches = list(labelled_batches(path, counts=(), **options))
    return pa.Table.from_batches(batches) if batches else LABELLED.empty_table()


def labelled_batches(
    path: Path | str,
    text_column: str | None = None,
    ids_column: str | None = None,
    counts: tuple[str, ...] = COUNT_NAMES,
    **options: Any,
) -> Iterator[pa.RecordBatch]:
    """Stream a table as LABELLED, and its `allowed_ids` if it has any: neither right nor wrong."""
    columns = (
        Column("text", text_column, usual=AFFILIATION_NAMES, guess=True),
        Column("ids", ids_column, usual=ID_NAMES),
        Column("count", usual=counts, required=False),
        Column("allowed_ids", usual=("allowed_ids",), required=False),
    )
    with open_table(path, *columns, **options) as table:
        text, ids, count, allowed = (table.position.get(column.role, -1) for column in columns)
        for rows in table.batches(65536):
            batch = pa.record_batch(
                [
                    [row[text] for row in rows],
                    _labels([row[ids] for row in rows]),
                    [read_count(row[count], table.name) if count >= 0 else 1 for row in rows],
                ],
                LABELLED,
            )
            if allowed >= 0:
                batch = batch.append_column(_ALLOWED, _labels([row[allowed] for row in rows]))
            yield batch


def with_registry_ids(labelled: pa.Table, registry: pa.Table) -> pa.Table:
    """Spell each id as the registry does. One that it lacks stays as it was written."""
    ids = registry["id"].to_pylist()
    find = id_finder(ids)
    for name in {"ids", _ALLOWED.name}.intersection(labelled.column_names):
        rows = labelled[name].to_pylist()
        spelt = {id: id if (at := find(id)) is None else ids[at] for id in set().union(*rows)}
        column = pa.array([[spelt[id] for id in row] for row in rows], _ALLOWED.type)
        labelled = labelled.set_column(labelled.column_names.index(name), name, column)
    return labelled


def _labels(cells: list[str]) -> pa.Array:
    parsed = {cell: label_ids(cell) for cell in set(cells)}
    return pa.array([parsed[cell] for cell in cells], _ALLOWED.type)


def read_count(cell: str, source: str) -> int:
    """A whole number as spreadsheets write it: "1200", "1,200", "1 200", "1200.0" or "1.2E+03"."""
    written = cell.strip() or "1"
    if _GROUPED.fullmatch(written):
        written = re.sub(r"\D", "", written)
    if not (
        _NUMBER.fullmatch(written) and (count := float(written.replace(",", "."))).is_integer()
    ):
        raise WildtextError(f"{source}: the count {cell[:40]!r} is not a whole number")
    return int(count)
