"""The institutions that mentions may name, and the class that each belongs to."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset as ds

from wildtext.common.files import first_bytes, list_files, local_copy, read_lines
from wildtext.corpus.dumps import scanning
from wildtext.registry import read_registry, registry_table
from wildtext.registry.formats import mag
from wildtext.registry.shapes import new_record


@dataclass(frozen=True)
class Institutions:
    """`labels` maps every id to its class, which is the id of a record in `registry`."""

    registry: pa.Table
    labels: dict[str, str]
    faulty: dict[str, pa.Table] = field(default_factory=dict)  # malformed rows, by file

    def table(self) -> pa.Table:
        names = names_by_id(ds.dataset(self.registry))
        labels = list(self.labels.values())
        columns = {"id": list(self.labels), "label": labels, "name": [names[id] for id in labels]}
        return pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string())))

    def extended(self, described: Mapping[str, str | None]) -> "Institutions":
        """Add the ids that are not yet known, from what OpenAlex's works say of them, if any."""
        new = sorted(described.keys() - self.labels.keys())
        records = registry_table(_record(id, json.loads(described[id] or "{}")) for id in new)
        registry = pa.concat_tables([self.registry, records])
        return Institutions(registry, self.labels | _own_classes(new), self.faulty)


def read_institutions(source: Path | str | None, folder: Path) -> Institutions:
    """Read a registry, with `folder` for copies. Only MAG's ids are merged by name."""
    if source is None:
        return Institutions(registry_table([]), {})
    urls = [file.url for file in list_files(source)]
    if any(map(mag.is_affiliations_line, first_bytes(urls[0]).split(b"\n", 20)[:20])):
        return _merged_mag(urls, folder)
    registry = pa.concat_tables(read_registry(local_copy(url, folder)) for url in urls)
    last_rows = {id: row for row, id in enumerate(registry["id"].to_pylist())}
    if len(last_rows) < len(registry):
        registry = registry.take(sorted(last_rows.values()))
    return Institutions(registry, _own_classes(last_rows))


def names_by_id(table: ds.Dataset) -> dict[str, str]:
    return dict(zip(*table.to_table(["id", "name"]).to_pydict().values(), strict=True))


def _merged_mag(urls: Iterable[str], folder: Path) -> Institutions:
    lines, faulty = [], {}
    for url in urls:
        checked = [(line, mag.affiliation_fault(line)) for line in read_lines(url)]
        lines += [line for line, fault in checked if not fault]
        faulty[url] = scanning.malformed((line, fault) for line, fault in checked if fault)
    labels = mag.merge_ids(mag.parse_affiliations(lines))
    classes = {label.encode() for label in labels.values()}
    folder.mkdir(parents=True, exist_ok=True)
    merged = folder / "Affiliations.txt"
    merged.write_bytes(b"\n".join(line for line in lines if line.partition(b"\t")[0] in classes))
    return Institutions(read_registry(merged), labels, faulty)


def _own_classes(ids: Iterable[str]) -> dict[str, str]:
    return {id: id for id in ids}


def _record(id: str, details: Mapping[str, str | None]) -> dict[str, object]:
    place = {"country_code": details.get("country_code")}
    return new_record(id, details.get("display_name") or id, place=place)
