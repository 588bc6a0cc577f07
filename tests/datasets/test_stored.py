import json
import os
import signal
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from kedro.io import DatasetError, Version

from wildtext.common.errors import WildtextError
from wildtext.datasets import Folder, History, Parquet, Report, Source, Workspace
from wildtext.datasets.provenance import Recipe

TABLE = pa.table({"text": ["yale", "mit", None], "ids": [["1"], ["2", "3"], []]})
FIRST = Version(None, "2020-01-01T00.00.00.000Z")

KILLED_SAVE = """
import os, signal, sys
import pyarrow as pa
from wildtext.datasets import Parquet

def batches():
    yield pa.record_batch({"text": ["half"] * 1000})
    os.kill(os.getpid(), signal.SIGKILL)

stream = pa.RecordBatchReader.from_batches(pa.schema({"text": pa.string()}), batches())
Parquet(filepath=sys.argv[1]).save(stream)
"""


def saved(folder, data):
    dataset = Parquet(filepath=str(folder))
    dataset.save(data)
    return dataset


def test_a_killed_save_leaves_the_last_version_and_is_swept_up(tmp_path):
    saved(tmp_path, TABLE)
    killed = subprocess.run([sys.executable, "-c", KILLED_SAVE, tmp_path], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert list(tmp_path.glob(".draft-*/*/*.parquet"))
    assert Parquet(filepath=str(tmp_path)).load().to_table() == TABLE

    saved(tmp_path, TABLE)
    assert not list(tmp_path.glob(".*"))


def test_a_failed_save_of_a_folder_leaves_no_version(tmp_path):
    def write(folder):
        (folder / "half").touch()
        raise OSError("disk full")

    dataset = Folder(filepath=str(tmp_path), optional=True)
    with pytest.raises(DatasetError, match="disk full"):
        dataset.save(write)
    assert dataset.load() is None
    assert not list(tmp_path.iterdir())


def test_the_digest_ignores_order_and_layout_but_not_content(tmp_path):
    parts = tmp_path / "parts"
    parts.mkdir()
    pq.write_table(TABLE.slice(2), parts / "a.parquet")
    pq.write_table(TABLE.slice(0, 2), parts / "b.parquet")
    pq.write_table(TABLE, tmp_path / "one.parquet")
    alike = [TABLE, TABLE.to_reader(1), TABLE.to_pandas(), parts, tmp_path / "one.parquet"]
    records = [saved(tmp_path / f"same{n}", data).provenance for n, data in enumerate(alike)]
    assert {(record.rows, record.digest) for record in records} == {(3, records[0].digest)}

    swapped = TABLE.set_column(0, "text", [["mit", "yale", None]])
    unlike = [TABLE, swapped, TABLE.slice(1), TABLE.slice(0, 0), pa.concat_tables([TABLE] * 3)]
    digests = {
        saved(tmp_path / f"other{n}", data).provenance.digest for n, data in enumerate(unlike)
    }
    assert len(digests) == len(unlike)


def test_an_empty_table_keeps_its_columns(tmp_path):
    assert saved(tmp_path, TABLE.slice(0, 0)).load().schema.names == ["text", "ids"]


def test_a_report_stands_as_a_plain_file_and_keeps_its_versions(tmp_path):
    options = {"filepath": str(tmp_path / "metrics.csv"), "dataset": "pandas.CSVDataset"}
    Report(**options, version=FIRST).save(pd.DataFrame({"value": [1]}))
    Report(**options).save(pd.DataFrame({"value": [2, 3]}))
    assert (tmp_path / "metrics.csv").read_text().split() == ["value", "2", "3"]
    assert Report(**options).provenance.rows == 2
    assert Report(**options, version=Version(FIRST.save, None)).load()["value"].tolist() == [1]


def test_a_history_has_the_last_two_versions_newest_first(tmp_path):
    for rows in (1, 2, 3):
        saved(tmp_path, TABLE.slice(0, rows))
    history = History(of={"type": "wildtext.datasets.Parquet", "filepath": str(tmp_path)})
    assert [past.load().count_rows() for past in history.load()] == [3, 2]


def test_provenance_from_a_later_release_is_refused(tmp_path):
    dataset = saved(tmp_path, TABLE)
    (dataset.path.parent / "provenance.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(WildtextError, match="upgrade wildtext"):
        _ = dataset.provenance


def test_a_source_keeps_its_shape_and_notices_a_new_part(tmp_path, monkeypatch):
    monkeypatch.setenv("DUMP", str(tmp_path))
    (tmp_path / "a.txt").touch()
    location = {"parts": ["$DUMP/*.txt"], "registry": None}
    source = Source(parameter="sources.dump", location=location)
    assert source.load() == {"parts": [f"{tmp_path}/*.txt"], "registry": None}
    before = source.state()
    assert source.state() == before
    (tmp_path / "b.txt").touch()
    assert source.state() != before


@pytest.mark.parametrize("most_bytes_read", [0, 1000])
def test_a_source_notices_an_edit_that_keeps_size_and_time_behind_a_link(
    tmp_path, monkeypatch, most_bytes_read
):
    monkeypatch.setattr("wildtext.datasets.source._MOST_BYTES_READ", most_bytes_read)
    (part := tmp_path / "elsewhere/part.txt").parent.mkdir()
    part.write_text("yale")
    (tmp_path / "dump").mkdir()
    (tmp_path / "dump/linked").symlink_to(part.parent)
    source = Source(parameter="sources.dump", location=str(tmp_path / "dump"))
    before, status = source.state(), part.stat()
    while part.stat().st_ctime_ns == status.st_ctime_ns:  # the file system's clock is coarse
        part.write_text("bath")
        os.utime(part, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert source.state() != before


def test_a_glob_may_lie_in_a_folder_with_brackets(tmp_path):
    (tmp_path / "src [1]").mkdir()
    (tmp_path / "src [1]/a.csv").touch()
    glob = f"{tmp_path}/src [1]/*.csv"
    assert Source(parameter="sources.dump", location=glob).load() == glob


def test_a_version_is_never_overwritten(tmp_path):
    dataset = Parquet(filepath=str(tmp_path), version=FIRST)
    dataset.save(TABLE)
    with pytest.raises(DatasetError, match="never overwritten"):
        dataset.save(TABLE.slice(1))
    assert dataset.load().to_table() == TABLE


def test_a_workspace_counts_the_time_of_killed_attempts(tmp_path):
    workspace, recipe = Workspace(filepath=str(tmp_path)), Recipe(node="train")
    folder, spent = workspace.open(recipe)
    assert spent == 0
    (folder / "checkpoint").touch()
    later = (folder / "checkpoint").stat().st_mtime + 60
    os.utime(folder / "checkpoint", (later, later))
    assert workspace.open(recipe) == (folder, pytest.approx(60, abs=5))
