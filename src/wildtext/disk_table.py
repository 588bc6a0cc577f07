"""A table that stays on disk, so that it may be larger than memory."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

BATCH_ROWS = 65_536


class DiskTable:
    """A Parquet file, or a folder of Parquet parts that are read in the order of their names."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)

    @classmethod
    def temporary(cls, parent: Path | None = None) -> Self:
        """An empty folder to write parts into. It lasts as long as the table is in use."""
        if parent is not None:
            parent.mkdir(parents=True, exist_ok=True)
        table = cls(Path(tempfile.mkdtemp(prefix="wildtext-", dir=parent)).absolute())
        weakref.finalize(table, shutil.rmtree, table.path, ignore_errors=True)
        return table

    @classmethod
    def from_arrow(cls, rows: pa.Table, parent: Path | None = None) -> Self:
        table = cls.temporary(parent)
        pq.write_table(rows, table.part(0), row_group_size=BATCH_ROWS)
        return table

    @property
    def files(self) -> list[Path]:
        return sorted(self.path.glob("[!._]*.parquet")) if self.path.is_dir() else [self.path]

    @property
    def schema(self) -> pa.Schema:
        return pq.read_schema(self.files[0])

    @property
    def num_rows(self) -> int:
        return sum(pq.read_metadata(file).num_rows for file in self.files)

    def part(self, number: int) -> Path:
        return self.path / f"part-{number:06d}.parquet"

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        for file in self.files:
            with pq.ParquetFile(file) as parquet:
                yield from parquet.iter_batches(BATCH_ROWS, columns=columns)

    def to_arrow(
        self, columns: Sequence[str] | None = None, where: pc.Expression | None = None
    ) -> pa.Table:
        """Bring the chosen columns of the chosen rows into memory."""
        return ds.dataset([str(file) for file in self.files]).to_table(columns, where)

    def save(self, folder: Path) -> None:
        """Put the parts into an existing, empty folder, by hard link where the disk allows."""
        for number, file in enumerate(self.files):
            target = DiskTable(folder).part(number)
            try:
                target.hardlink_to(file)
            except OSError:
                shutil.copyfile(file, target)
