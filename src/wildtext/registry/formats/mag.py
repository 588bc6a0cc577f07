"""MAG's Affiliations.txt: tab-separated, unquoted and without a header."""

import codecs
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from wildtext.common.errors import WildtextError
from wildtext.common.files import NOT_UTF8, read_lines
from wildtext.registry.formats.source import Source
from wildtext.registry.schema import Record
from wildtext.registry.shapes import new_record

AFFILIATIONS = pa.schema(
    {
        "id": pa.string(),
        "normalized_name": pa.string(),
        "name": pa.string(),
        "grid_id": pa.string(),
        "website": pa.string(),
        "wikipedia": pa.string(),
        "country": pa.string(),
        "paper_count": pa.int64(),
    }
)
# Releases differ only in the columns that they add, so the count tells the layout.
_AFFILIATION_WIDTHS = (10, 12, 13, 14)


def read(source: Source) -> Iterator[Record] | None:
    if not is_affiliations_line(source.file.start.partition(b"\n")[0]):
        return None
    return (
        new_record(
            row["id"],
            row["name"] or row["normalized_name"],
            place={"country_code": row["country"]},
            links=[("website", row["website"]), ("wikipedia", row["wikipedia"])],
        )
        for row in read_affiliations(source.path).to_pylist()
    )


def is_affiliations_line(line: bytes) -> bool:
    """Whether a file with this line is Affiliations.txt, which starts with an id and a rank."""
    line = line.removeprefix(codecs.BOM_UTF8)
    return affiliation_fault(line) is None and line.split(b"\t")[1].isdigit()


def affiliation_fault(line: bytes) -> str | None:
    """Why a line is not one of Affiliations.txt, or None if it is."""
    fields = line.split(b"\t")
    if len(fields) not in _AFFILIATION_WIDTHS:
        return f"{len(fields)} columns, where Affiliations.txt has 10, 12, 13 or 14"
    if not fields[0].isdigit() or len(fields[0]) > 20:
        return "AffiliationId is not a number"
    try:
        line.decode()
    except UnicodeDecodeError:
        return NOT_UTF8
    return None


def read_affiliations(path: Path | str) -> pa.Table:
    """Affiliations.txt in any layout, plain or gzipped."""
    lines = list(read_lines(str(path)))
    for line in lines:
        if fault := affiliation_fault(line):
            start = line[:60].decode(errors="replace")
            raise WildtextError(f"{path}: {fault}, in the row that starts {start!r}")
    return parse_affiliations(lines)


def parse_affiliations(lines: Iterable[bytes]) -> pa.Table:
    rows = [
        {
            "id": fields[0],
            "normalized_name": fields[2],
            "name": fields[3],
            "grid_id": fields[4],
            "website": fields[5],
            "wikipedia": fields[6],
            "country": fields[10] if len(fields) == 14 and fields[10].isalpha() else "",
            "paper_count": int(fields[7]) if fields[7].isdecimal() and len(fields[7]) < 19 else 0,
        }
        for fields in (line.decode().split("\t") for line in lines)
    ]
    return pa.Table.from_pylist(rows, AFFILIATIONS)


def merge_ids(affiliations: pa.Table) -> dict[str, str]:
    """Redirect each id to the lowest of those that share its normalised name (Section 3.1)."""
    ids, names = affiliations["id"].to_pylist(), affiliations["normalized_name"].to_pylist()
    lowest: dict[str, str] = {}
    return {
        id: lowest.setdefault(" ".join(name.split()), id) if name.strip() else id
        for id, name in sorted(zip(ids, names, strict=True), key=lambda row: int(row[0]))
    }
