import errno
import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import mlflow
import pytest
import sqlalchemy
from kedro.pipeline import Node

from wildtext.common.errors import WildtextError

HOLD = """
import pathlib
from wildtext.workflow.project import only_run
with only_run(pathlib.Path.cwd(), "sample"):
    print(flush=True)
    input()
"""


def one_line(toy, pattern, **options):
    with pytest.raises(WildtextError, match=pattern) as raised:
        toy.run(**options)
    assert "\n" not in str(raised.value)


def test_a_second_run_is_refused_until_the_first_has_died(toy):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD], **pipes) as first:
        first.stdout.readline()
        one_line(toy, "another run is using the environment sample")
        assert toy.ran == []
        first.kill()
    assert toy.run(node_names=["clean"]) == ["clean"]


def test_a_locked_store_is_one_line(toy, tracking_uri, monkeypatch):
    toy.run(node_names=["clean"])
    real = sqlalchemy.sql.text  # MLflow would wait for 20 seconds
    monkeypatch.setattr(sqlalchemy.sql, "text", lambda sql: real(sql.replace("= 20000", "= 0")))
    with closing(sqlite3.connect(tracking_uri.removeprefix("sqlite:///"))) as other:
        other.execute("BEGIN IMMEDIATE")
        one_line(toy, "MLflow failed on .*database is locked")


def test_a_stopped_server_is_one_line_without_its_password(toy, monkeypatch):
    with socket.socket() as stopped:
        stopped.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{stopped.getsockname()[1]}"
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:hunter2@{address}")
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        one_line(toy, rf"MLflow failed on http://\(hidden\)@{address}: .*refused")


@pytest.mark.parametrize(
    "error",
    [
        OSError(errno.EFBIG, os.strerror(errno.EFBIG)),
        duckdb.IOException(f'Could not write file "part":\n{os.strerror(errno.ENOSPC)}'),
    ],
)
def test_a_failed_write_inside_a_node_is_one_line(toy, error):
    def write(words):
        raise error

    toy.own = [Node(write, "words", "written")]
    one_line(toy, "a write failed")


def test_a_fault_of_the_code_keeps_its_traceback_and_closes_its_runs(toy):
    toy.own = [Node(lambda words: 1 / 0, "words", "ratio", name="divide")]
    with pytest.raises(ZeroDivisionError):
        toy.run()
    assert mlflow.active_run() is None


def test_a_secret_reaches_neither_provenance_nor_mlflow(toy, tracking_uri):
    toy.own = [Node(lambda *_: "done", ["params:compute", "params:service"], "note", name="own")]
    note = {"type": "wildtext.datasets.File", "filepath": "note", "dataset": "text.TextDataset"}
    toy.write("local/catalog.yml", {"note": note})
    secrets = {
        "compute": {"spark_options": {"spark.hadoop.fs.s3a.key": "hunter2"}},
        "service": {"api_key": "hunter2", "url": "https://me:hunter2@host/", "max_tokens": 77},
    }
    toy.run(params=secrets, pipeline_names=["own"])
    assert toy.catalog()["note"].provenance.recipe.parameters["service.max_tokens"] == 77
    written = [*toy.folder.rglob("*.json"), Path(tracking_uri.removeprefix("sqlite:///"))]
    assert not [file for file in written if b"hunter2" in file.read_bytes()]
