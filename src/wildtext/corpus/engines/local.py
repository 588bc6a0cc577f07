"""One machine: DuckDB, which spills to disk, and a worker process for each core."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import duckdb
import joblib
import pyarrow.dataset as ds
from pydantic import ByteSize, TypeAdapter

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.common.storage import replacing_folder
from wildtext.corpus.engines.base import ROW_GROUP_ROWS, Engine, Task, open_parts, part_path

# With less than this for each thread, DuckDB runs out of memory instead of spilling.
_BYTES_A_THREAD = 250_000_000


class LocalEngine(Engine):
    def __init__(
        self, workspace: Path, memory_limit: str = "2GB", workers: int | None = None
    ) -> None:
        super().__init__(workspace)
        self.memory_limit = memory_limit
        self.workers = workers or joblib.cpu_count()

    def query(self, name: str, sql: str, **tables: ds.Dataset) -> ds.Dataset:
        with self._connect() as connection, replacing_folder(self.workspace / name) as draft:
            for alias, table in tables.items():
                connection.read_parquet(table.files, hive_partitioning=False).create_view(alias)
            target = str(part_path(draft, 0)).replace("'", "''")
            copy = f"COPY ({sql}) TO '{target}' (FORMAT parquet, ROW_GROUP_SIZE {ROW_GROUP_ROWS})"
            try:
                _execute_with_progress(connection, copy, name)
            except duckdb.OutOfMemoryException as error:
                raise WildtextError(
                    f"{name} does not fit in {self.memory_limit} and the free disk; raise "
                    "compute.memory_limit or free some disk"
                ) from error
        return open_parts(self.workspace / name)

    def run(self, name: str, tasks: Sequence[Task]) -> None:
        # One task runs in this process. A constant pool size lets later calls reuse the workers.
        pool = joblib.Parallel(
            n_jobs=self.workers if len(tasks) > 1 else 1,
            batch_size=1,
            return_as="generator_unordered",
            idle_worker_timeout=10,
        )
        finished = pool(joblib.delayed(task)() for task in tasks)
        for _ in progress(finished, name, len(tasks), unit="part"):
            pass

    def _connect(self) -> duckdb.DuckDBPyConnection:
        self.workspace.mkdir(parents=True, exist_ok=True)
        limit = TypeAdapter(ByteSize).validate_python(self.memory_limit)
        connection = duckdb.connect(
            config={
                "memory_limit": self.memory_limit,
                "threads": max(1, min(self.workers, limit // _BYTES_A_THREAD)),
                "temp_directory": str(self.workspace / "spill"),
                "preserve_insertion_order": False,
            }
        )
        connection.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
        return connection


def _execute_with_progress(connection: duckdb.DuckDBPyConnection, sql: str, name: str) -> None:
    with ThreadPoolExecutor(1) as thread, progress(None, name, 100, unit="%") as bar:
        running = thread.submit(connection.execute, sql)
        try:
            while wait([running], timeout=0.5).not_done:
                bar.update(max(0, int(connection.query_progress()) - bar.n))
        except KeyboardInterrupt:
            connection.interrupt()
            raise
        running.result()
        bar.update(100 - bar.n)
