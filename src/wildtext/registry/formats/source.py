"""One file of a registry, as each format is offered it."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from wildtext.common.errors import WildtextError
from wildtext.common.tables import InputFile, open_input
from wildtext.common.tables.records import json_records
from wildtext.registry.schema import Record

MAX_UNPACKED_BYTES = 4 << 30


@dataclass
class Source:
    """`first` and `rest` are the objects of a JSON or Parquet file; `first` is empty in others."""

    path: Path
    file: InputFile
    first: dict[str, Any]
    rest: Iterator[Any]

    def converted(
        self, convert: Callable[[Any], Record | None], publisher: str
    ) -> Iterator[Record] | None:
        """Every object as a record, or None if `convert` does not know the first."""

        def records() -> Iterator[Record]:
            for number, item in enumerate(chain([self.first], self.rest), 1):
                if not isinstance(item, dict) or (record := convert(item)) is None:
                    raise self.file.error(f"record {number} is not {publisher}'s, as the first is")
                yield record

        return records() if convert(self.first) else None


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    with ExitStack() as stack:
        file = stack.enter_context(open_input(path))
        if file.start.startswith(b"PK\x03\x04"):
            archive = stack.enter_context(zipfile.ZipFile(file.seekable()))
            if dump := _dump_in(archive):
                member = stack.enter_context(archive.open(dump))
                file = stack.enter_context(open_input(member, "utf-8"))
                file.name = str(path)
        objects = _objects(file)
        first = next(objects, None)
        yield Source(path, file, first if isinstance(first, dict) else {}, objects)


def _dump_in(archive: zipfile.ZipFile) -> str | None:
    """None for a spreadsheet, which is a zip too."""
    names = [n for n in archive.namelist() if n.endswith(".json") and not n.startswith("__MACOSX")]
    # ROR's releases 1.45 to 1.74 hold both schemas.
    dump = max(names, key=lambda name: "schema_v2" in name, default=None)
    if dump and archive.getinfo(dump).file_size > MAX_UNPACKED_BYTES:
        raise WildtextError(f"{archive.filename} unpacks to over {MAX_UNPACKED_BYTES >> 30} GB")
    return dump


def _objects(file: InputFile) -> Iterator[Any]:
    if file.start.startswith(b"PAR1"):
        for batch in pq.ParquetFile(file.seekable()).iter_batches(1000):
            yield from batch.to_pylist()
    elif file.opening.lstrip("[ \t\r\n").startswith("{"):
        for item in json_records(file):
            page = isinstance(item, dict) and (item.get("items") or item.get("results"))
            yield from page if isinstance(page, list) else [item]  # a saved page of an API
