"""A Spark cluster. Every machine needs wildtext, and the workspace at the same path."""

import os
import shutil
import sys
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow.dataset as ds

from wildtext.common.errors import WildtextError, import_extra
from wildtext.corpus.engines.base import Engine, Task, open_parts, part_path

_DEFAULT_OPTIONS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "true",
    "spark.log.level": "ERROR",
    # A row group is one task of `map_batches`, and has to fit in a Python worker.
    "spark.hadoop.parquet.block.size": str(16 * 2**20),
}
_LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}


class SparkEngine(Engine):
    def __init__(self, workspace: Path, master: str, options: Mapping[str, Any]) -> None:
        super().__init__(workspace)
        self.session = _session(master, options)

    def query(self, name: str, sql: str, **tables: ds.Dataset) -> ds.Dataset:
        for alias, table in tables.items():
            files = (_hadoop_path(Path(file)) for file in table.files)
            self.session.read.parquet(*files).createOrReplaceTempView(alias)
        folder = self.workspace / name
        self.session.sparkContext.setJobDescription(name)
        self.session.sql(sql).write.mode("overwrite").parquet(_hadoop_path(folder))
        # Leave the same layout as the local engine does.
        for marker in [*folder.glob(".*.crc"), *folder.glob("_SUCCESS")]:
            marker.unlink()
        for number, part in enumerate(sorted(folder.glob("part-*.parquet"))):
            part.rename(part_path(folder, number))
        return open_parts(folder)

    def run(self, name: str, tasks: Sequence[Task]) -> None:
        context = self.session.sparkContext
        context.setJobDescription(name)
        if mistakes := context.parallelize(tasks, len(tasks)).flatMap(_run_task).collect():
            raise WildtextError(mistakes[0])


def _hadoop_path(path: Path) -> str:
    """`file:///C:/data` or `file:///data`. Hadoop takes no percent-escapes, so not `as_uri`."""
    return unquote(path.absolute().as_uri())


def _run_task(task: Task) -> list[str]:
    """Hand a user's mistake back as a message, which Spark would retry and bury in a trace."""
    try:
        task()
    except WildtextError as error:
        return [str(error)]
    return []


def _session(master: str, options: Mapping[str, Any]) -> Any:
    """This process's one session, started on first use."""
    sql = import_extra("pyspark.sql", "spark")
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise WildtextError("engine=spark needs Java 17 or later; install it or set JAVA_HOME")
    defaults = dict(_DEFAULT_OPTIONS)
    if master.startswith("local"):
        defaults |= _LOOPBACK
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    builder = sql.SparkSession.builder.appName("wildtext").master(master)
    with warnings.catch_warnings():
        # Rows reach Python as Arrow, never as pandas.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        try:
            return builder.config(map=defaults | dict(options)).getOrCreate()
        except Exception as error:
            lines = (line.strip(": ") for line in str(error).splitlines())
            cause = next((line for line in lines if "Exception" in line), str(error))
            raise WildtextError(f"Spark did not start on {master}: {cause}") from error
