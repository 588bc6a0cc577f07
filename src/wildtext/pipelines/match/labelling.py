"""Label a Parquet data set with the matcher, part by part, on either engine."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.dataset as ds
from pydantic import Field, PositiveInt

from wildtext.common.errors import WildtextError
from wildtext.common.files import SourceFile, list_files, open_parquet
from wildtext.common.parameters import Parameters
from wildtext.common.storage import MANIFEST, read_manifest
from wildtext.corpus.engines.base import Engine
from wildtext.registry.labelled import AFFILIATION_NAMES

_MATCHES = pa.list_(
    pa.struct(
        {
            "id": pa.string(),
            "name": pa.string(),
            "country": pa.string(),
            "confidence": pa.float64(),
            "evidence": pa.string(),
        }
    )
)
ADDED = pa.schema({"status": pa.string(), "matches": _MATCHES, "candidates": _MATCHES})


class Labelling(Parameters):
    """A kill loses at most the parts of `part_rows` rows that were being written."""

    column: str | None = None
    min_confidence: float | None = Field(None, ge=0, le=1)
    part_rows: PositiveInt = 100_000


@dataclass(frozen=True)
class _Part:
    """The `number`th slice of some row groups. `folders` are the key=value names above the file."""

    file: SourceFile
    row_groups: tuple[int, ...]
    number: int
    folders: tuple[tuple[str, str], ...]


def label_dataset(engine: Engine, source: str, model: Path, settings: Labelling) -> ds.Dataset:
    """Every row and column of `source`, in order, with its status, matches and candidates."""
    read_manifest(model)
    parts, given = _plan(source, settings.part_rows)
    column = _text_column(given, settings.column, source)
    kept = [field.with_name(_free_name(field.name, given)) for field in given]
    schema = pa.schema([*kept, *ADDED])
    stamped = (str(model.absolute()), (model / MANIFEST).stat().st_mtime_ns)
    label = partial(_label_part, column, settings, given, schema)
    # The model is in each item, so that parts made by another model are never kept.
    return engine.write_parts("matched", label, [(stamped, part) for part in parts], schema)


def _plan(source: str, part_rows: int) -> tuple[list[_Part], pa.Schema]:
    parts, schemas = [], []
    for file in list_files(source):
        with open_parquet(file.url) as parquet:
            schema, metadata = parquet.schema_arrow, parquet.metadata
        folders = _partition_folders(file.url, source, schema)
        schemas.append(pa.schema([*schema, *((key, pa.string()) for key, _ in folders)]))
        groups, rows = [], 0
        for group in range(metadata.num_row_groups):
            groups.append(group)
            rows += metadata.row_group(group).num_rows
            is_last = group + 1 == metadata.num_row_groups
            if is_last or rows + metadata.row_group(group + 1).num_rows > part_rows:
                slices = range(-(-rows // part_rows))
                parts += [_Part(file, tuple(groups), number, folders) for number in slices]
                groups, rows = [], 0
    try:
        unified = pa.unify_schemas(schemas, promote_options="permissive")
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise WildtextError(f"the files of {source} disagree on a column: {error}") from error
    return parts, pa.schema(field.with_nullable(True) for field in unified)


def _partition_folders(url: str, source: str, schema: pa.Schema) -> tuple[tuple[str, str], ...]:
    """Hive-style partitions keep a column in their folders' names, and not in the files."""
    named = set(PurePosixPath(source).parts)
    folders = (name.partition("=") for name in PurePosixPath(url).parent.parts if name not in named)
    return tuple(
        (key, unquote(value))
        for key, equals, value in folders
        if equals and key not in schema.names
    )


def _text_column(schema: pa.Schema, wanted: str | None, source: str) -> str:
    texts = [field.name for field in schema if _is_text(field.type)]
    if wanted is None:
        usual = [name for known in AFFILIATION_NAMES for name in texts if _alike(name, known)]
        wanted = next(iter(usual or texts), None) if usual or len(texts) == 1 else None
    if wanted is None or wanted not in texts:
        raise WildtextError(
            f"set match.column to one of the text columns of {source}: {', '.join(texts) or 'none'}"
        )
    return wanted


def _alike(name: str, other: str) -> bool:
    return [*filter(str.isalnum, name.lower())] == [*filter(str.isalnum, other.lower())]


def _is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _free_name(name: str, given: pa.Schema) -> str:
    if name in ADDED.names:
        while name in given.names:
            name = f"input_{name}"
    return name


def _label_part(
    column: str,
    settings: Labelling,
    given: pa.Schema,
    schema: pa.Schema,
    item: tuple[tuple[str, int], _Part],
) -> Iterator[pa.Table]:
    model, part = item
    rows = _read_part(part, settings.part_rows, given)
    texts = [text or "" for text in rows[column].to_pylist()]
    results = _load_once(*model).match(texts, min_confidence=settings.min_confidence)
    added = pa.Table.from_pylist([result.to_dict() for result in results], ADDED)
    yield pa.table([*rows.columns, *added.columns], schema=schema)


def _read_part(part: _Part, part_rows: int, given: pa.Schema) -> pa.Table:
    """The part's rows with all of the data set's columns, null where its file lacks one."""
    with open_parquet(part.file.url) as parquet:
        skip, batches, rows = part.number * part_rows, [], 0
        for batch in parquet.iter_batches(part_rows, row_groups=list(part.row_groups)):
            batches.append(batch.slice(min(skip, len(batch)), part_rows - rows))
            skip, rows = max(0, skip - len(batch)), rows + len(batches[-1])
            if rows == part_rows:
                break
    table, folders = pa.Table.from_batches(batches), dict(part.folders)
    columns = [
        table[field.name].cast(field.type)
        if field.name in table.column_names
        else pa.repeat(pa.scalar(folders.get(field.name), field.type), rows)
        for field in given
    ]
    return pa.table(columns, schema=given)


@lru_cache(maxsize=1)
def _load_once(folder: str, stamp: int) -> Any:
    """A worker keeps its matcher from part to part, until the model on disk changes."""
    from wildtext.matcher.matcher import Matcher

    return Matcher.load(folder)
