"""Tell a registry's format by its content, and read it."""

import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, cast

import pyarrow as pa
import pyarrow.parquet as pq

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.registry.formats import mag
from wildtext.registry.formats.own_table import table_records
from wildtext.registry.schema import Record, registry_table
from wildtext.registry.shapes import from_json, new_record

MAX_RECORDS = 2_000_000
MAX_RECORD_CHARACTERS = 8_000_000
MAX_UNPACKED_BYTES = 4 << 30

_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, pa.ArrowInvalid)


def read_registry(path: Path | str) -> pa.Table:
    """Read a ROR dump, OpenAlex institutions, MAG's Affiliations.txt or a table of ids and names.

    A folder is read as the parts of one registry. Of records with the same id, the last counts.
    """
    path = Path(path)
    if not path.exists():
        raise WildtextError(f"{path} does not exist")
    records = (record for file in _files(path) for record in _records(file))
    try:
        table = registry_table(progress(_limited(records, path), "registry", unit=" records"))
    except _DAMAGE as error:
        raise WildtextError(f"{path} is damaged or cut short: {error}") from error
    except (KeyError, TypeError, IndexError, AttributeError, pa.ArrowTypeError) as error:
        raise WildtextError(f"{path} has a malformed record: {error!r}") from error
    last_rows = {id: row for row, id in enumerate(table["id"].to_pylist())}
    if not last_rows:
        raise WildtextError(f"{path} holds no institutions")
    return table if len(last_rows) == len(table) else table.take(sorted(last_rows.values()))


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if file.is_file())
    return sorted(file for file in files if not file.name.startswith((".", "_", "manifest")))


def _limited(records: Iterator[Record], path: Path) -> Iterator[Record]:
    for number, record in enumerate(records):
        if number == MAX_RECORDS:
            raise WildtextError(f"{path} has more than {MAX_RECORDS:,} records")
        yield record


def _records(path: Path) -> Iterator[Record]:
    with ExitStack() as stack:
        stream = _unpacked(path, stack)
        start = stream.read(1 << 16)
        stream.seek(0)
        objects: Iterator[Any] = iter(())
        if mag.is_affiliations_line(start.split(b"\n")[0]):
            yield from _mag_records(path)
            return
        if start.startswith(b"PAR1"):
            batches = pq.ParquetFile(stream).iter_batches(1000)
            objects = (row for batch in batches for row in batch.to_pylist())
        elif re.match(r"\s*(\[\s*)?\{", start.decode(json.detect_encoding(start), "ignore")):
            text = io.TextIOWrapper(stream, json.detect_encoding(start), errors="replace")
            objects = _json_objects(text, path)
        first = from_json(next(objects, {}))
        if first is None:
            yield from table_records(path)
            return
        yield first
        for number, record in enumerate(map(from_json, objects), start=2):
            if record is None:
                raise WildtextError(f"{path}: record {number} is neither ROR's nor OpenAlex's")
            yield record


def _unpacked(path: Path, stack: ExitStack) -> IO[bytes]:
    stream = stack.enter_context(path.open("rb"))
    magic = stream.read(2)
    stream.seek(0)
    if magic == b"\x1f\x8b":
        return cast(IO[bytes], stack.enter_context(gzip.open(stream)))
    if magic != b"PK":
        return stream
    archive = stack.enter_context(zipfile.ZipFile(stream))
    dumps = [
        member
        for member in archive.infolist()
        if member.filename.endswith(".json") and not member.filename.startswith("__MACOSX")
    ]
    if not dumps:  # a spreadsheet
        return io.BytesIO()
    # Releases 1.45 to 1.74 hold both schemas.
    dump = max(dumps, key=lambda member: "schema_v2" in member.filename)
    if dump.file_size > MAX_UNPACKED_BYTES:
        raise WildtextError(f"{path} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB")
    return stack.enter_context(archive.open(dump))


def _json_objects(text: IO[str], path: Path) -> Iterator[Any]:
    """The objects of a JSON array or of JSON Lines, without holding the file in memory."""
    decoder, buffer, position = json.JSONDecoder(), "", 0
    while True:
        position = _BETWEEN_RECORDS.match(buffer, position).end()  # type: ignore[union-attr]
        try:
            value, position = decoder.raw_decode(buffer, position)
        except (json.JSONDecodeError, RecursionError) as error:
            more = text.read(1 << 20)
            if not more and position == len(buffer):
                return
            if not more or len(buffer) - position > MAX_RECORD_CHARACTERS:
                near = buffer[position : position + 60]
                raise WildtextError(f"{path} is not valid JSON in the record {near!r}") from error
            buffer, position = buffer[position:] + more, 0
        else:
            yield from value.get("items") or value.get("results") or [value]  # a saved API page


def _mag_records(path: Path) -> Iterator[Record]:
    for row in mag.read_affiliations(path).to_pylist():
        yield new_record(
            row["id"],
            row["name"] or row["normalized_name"],
            place={"country_code": row["country"]},
            links=[("website", row["website"]), ("wikipedia", row["wikipedia"])],
        )
