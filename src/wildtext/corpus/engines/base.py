"""What both engines offer: SQL and functions over Arrow batches, from Parquet to Parquet."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from wildtext.common.fingerprint import fingerprint
from wildtext.common.storage import replacing_file

Item = TypeVar("Item")
Rows: TypeAlias = pa.Table | pa.RecordBatch
Task = Callable[[], None]

ROW_GROUP_ROWS = 100_000


class Engine(ABC):
    """Each result is a folder of Parquet parts, named by the caller, inside `workspace`."""

    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace.absolute()

    @abstractmethod
    def query(self, name: str, sql: str, **tables: ds.Dataset) -> ds.Dataset:
        """Run SQL that DuckDB and Spark read alike, over `tables` by their keywords."""

    @abstractmethod
    def run(self, name: str, tasks: Sequence[Task]) -> None:
        """Run every task, in any order. A task may be run again if its worker is lost."""

    def write_parts(
        self,
        name: str,
        produce: Callable[[Item], Iterable[Rows]],
        items: Sequence[Item],
        schema: pa.Schema,
    ) -> ds.Dataset:
        """Write one part for each item. A killed run's parts are kept if the work is the same."""
        folder = self.workspace / name
        _start_or_resume(folder, plan=fingerprint(produce, items, schema))
        if not items:
            pq.write_table(schema.empty_table(), part_path(folder, 0))
        tasks = [
            partial(_write_part, produce, item, schema, part_path(folder, number))
            for number, item in enumerate(items)
            if not part_path(folder, number).exists()
        ]
        if tasks:
            self.run(name, tasks)
        for draft in folder.glob(".draft-*"):
            draft.unlink(missing_ok=True)
        return open_parts(folder)

    def map_batches(
        self, name: str, function: Callable[[Any], Rows], table: ds.Dataset, schema: pa.Schema
    ) -> ds.Dataset:
        """Apply `function` to each row group of `table`."""
        groups = [
            (str(Path(file).absolute()), group, Path(file).stat().st_mtime_ns)
            for file in table.files
            for group in range(pq.read_metadata(file).num_row_groups)
        ]
        return self.write_parts(name, partial(_map_row_group, function), groups, schema)


def part_path(folder: Path, number: int) -> Path:
    return folder / f"part-{number:06d}.parquet"


def open_parts(folder: Path) -> ds.Dataset:
    return ds.dataset(sorted(str(part) for part in folder.glob("part-*.parquet")))


def folder_of(table: ds.Dataset) -> Path:
    """The folder that holds one of an engine's results."""
    return Path(table.files[0]).parent


def _start_or_resume(folder: Path, plan: str) -> None:
    noted = folder.with_suffix(".plan")
    if not noted.exists() or noted.read_text() != plan:
        shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    noted.write_text(plan)


def _write_part(
    produce: Callable[[Item], Iterable[Rows]], item: Item, schema: pa.Schema, target: Path
) -> None:
    with replacing_file(target) as draft, pq.ParquetWriter(draft, schema) as writer:
        for rows in produce(item):
            writer.write(rows.select(schema.names).cast(schema), ROW_GROUP_ROWS)


def _map_row_group(function: Callable[[Any], Rows], place: tuple[str, int, int]) -> Iterator[Rows]:
    file, group, _ = place
    with pq.ParquetFile(file) as parquet:
        for batch in parquet.iter_batches(ROW_GROUP_ROWS, row_groups=[group], use_threads=False):
            yield function(batch)
