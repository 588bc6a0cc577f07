"""Tables of any size."""

import shutil
from pathlib import Path
from typing import Any, TypeAlias

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from wildtext.common.fingerprint import digest_of, file_digest
from wildtext.datasets.stored import Stored, TablePreview

Rows: TypeAlias = pa.Table | pa.RecordBatchReader | pd.DataFrame | Path


class Parquet(Stored):
    """A folder of Parquet files, loaded as a lazy Arrow dataset.

    Saves a table, a stream of batches, or the path of finished Parquet files, which it moves.
    """

    def read(self, path: Path) -> ds.Dataset:
        return ds.dataset(path, format="parquet")

    def write(self, data: Rows, path: Path) -> None:
        if isinstance(data, Path) and data.is_dir():
            shutil.move(data, path)
            return
        path.mkdir()
        part = path / "part-0.parquet"
        if isinstance(data, Path):
            shutil.move(data, part)
            return
        if isinstance(data, pd.DataFrame):
            data = pa.Table.from_pandas(data, preserve_index=False)
        with pq.ParquetWriter(part, data.schema, compression="zstd") as writer:
            for piece in [data] if isinstance(data, pa.Table) else data:
                writer.write(piece)

    def summarise(self, data: Rows, path: Path) -> dict[str, Any]:
        """Count the rows and digest them, whatever their order and the files that hold them."""
        table = self.read(path)
        rows, total = table.count_rows(), 0
        if rows:
            with duckdb.connect() as connection:
                scan = connection.read_parquet(table.files, hive_partitioning=False)
                [(total,)] = scan.aggregate("sum(hash(*COLUMNS(*)))").fetchall()
        notes = map(file_digest, sorted(path.glob("_*.json")))
        digest = digest_of([table.schema.names, rows, total, *notes])
        return {"rows": rows, "columns": len(table.schema), "digest": digest}

    def preview(self, nrows: int = 10) -> TablePreview:
        """The first rows, for kedro viz."""
        head = self.read(self.path).head(nrows).to_pandas() if self.exists() else pd.DataFrame()
        return TablePreview(head.astype(str).to_dict(orient="split"))
