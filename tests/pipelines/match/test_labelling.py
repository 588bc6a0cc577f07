import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wildtext import Matcher, WildtextError
from wildtext.corpus.engines.local import LocalEngine
from wildtext.pipelines.match import labelling
from wildtext.pipelines.match.labelling import Labelling, label_dataset

KILLED_IN_THE_THIRD_PART = """
import os, signal, sys
from pathlib import Path
from wildtext import Matcher
from wildtext.pipelines.match.labelling import Labelling
from wildtext.pipelines.match.labelling import label_dataset
from wildtext.corpus.engines.local import LocalEngine

match, calls = Matcher.match, []
def match_or_die(*arguments, **options):
    calls.append(None)
    if len(calls) == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return match(*arguments, **options)
Matcher.match = match_or_die
workspace, source, model = sys.argv[1:]
label_dataset(LocalEngine(Path(workspace), workers=1), source, Path(model), Labelling(part_rows=3))
"""


@pytest.fixture
def label(tmp_path, two_record_model):
    def run(source, **settings):
        engine = LocalEngine(tmp_path / "workspace", workers=1)
        return label_dataset(engine, str(source), two_record_model, Labelling(**settings))

    return run


@pytest.mark.parametrize(("group_rows", "part_rows"), [(100, 100), (100, 3), (2, 5), (4, 3)])
def test_every_row_gets_the_matchers_answer_in_order(
    label, two_record_model, affiliations, tmp_path, group_rows, part_rows
):
    pq.write_table(affiliations, tmp_path / "in.parquet", row_group_size=group_rows)
    found = label(tmp_path / "in.parquet", part_rows=part_rows).to_table()
    assert found.select(affiliations.column_names) == affiliations
    results = Matcher.load(two_record_model).match(
        [text or "" for text in affiliations["affiliation"].to_pylist()]
    )
    for row, result in zip(found.to_pylist(), results, strict=True):
        assert result.to_dict() | row == row | result.to_dict()
    assert found["status"].to_pylist()[:5] == ["matched", "empty", "matched", "none", "empty"]


def test_the_model_is_loaded_once_for_all_parts(label, affiliations, tmp_path):
    pq.write_table(affiliations, tmp_path / "in.parquet")
    labelling._load_once.cache_clear()
    assert len(label(tmp_path / "in.parquet", part_rows=2).files) == 5
    assert labelling._load_once.cache_info().misses == 1


def test_a_killed_run_goes_on_from_its_finished_parts(
    label, two_record_model, affiliations, tmp_path
):
    source, workspace = tmp_path / "in.parquet", tmp_path / "workspace"
    pq.write_table(affiliations, source)
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_IN_THE_THIRD_PART, workspace, source, two_record_model]
    )
    assert killed.returncode == -signal.SIGKILL
    finished = {part: part.stat().st_mtime_ns for part in workspace.glob("matched/part-*")}
    assert len(finished) == 2

    assert label(source, part_rows=3).to_table().select(affiliations.column_names) == affiliations
    assert finished == {part: part.stat().st_mtime_ns for part in finished}
    assert len(list((workspace / "matched").iterdir())) == 4


def test_parts_made_by_another_model_are_not_kept(two_record_model, affiliations, tmp_path):
    pq.write_table(affiliations, tmp_path / "in.parquet")
    engine, times = LocalEngine(tmp_path / "workspace", workers=1), []
    for folder in (two_record_model, shutil.copytree(two_record_model, tmp_path / "rebuilt")):
        [part] = label_dataset(engine, str(tmp_path / "in.parquet"), folder, Labelling()).files
        times.append(Path(part).stat().st_mtime_ns)
    assert times[0] < times[1]


def test_a_partitioned_data_set_keeps_all_its_columns(label, tmp_path):
    for year, columns in ((2023, {"status": ["new"]}), (2024, {})):
        (tmp_path / f"in/year={year}").mkdir(parents=True)
        rows = pa.table({"where": ["Elmsworth University"], **columns})
        pq.write_table(rows, tmp_path / f"in/year={year}/part.parquet")
    found = label(tmp_path / "in", column="where").to_table(["year", "input_status", "status"])
    assert found.to_pydict() == {
        "year": ["2023", "2024"],
        "input_status": ["new", None],
        "status": ["matched", "matched"],
    }


def test_no_rows_give_no_rows(label, affiliations, tmp_path):
    pq.write_table(affiliations[:0], tmp_path / "in.parquet")
    found = label(tmp_path / "in.parquet")
    assert found.count_rows() == 0
    assert found.schema.names == ["row", "affiliation", "status", "matches", "candidates"]


def test_mistakes_get_one_line(label, tmp_path):
    pq.write_table(pa.table({"left": ["a"], "right": ["b"], "n": [1]}), tmp_path / "in.parquet")
    for column in (None, "n", "centre"):
        with pytest.raises(WildtextError, match=r"set match\.column .*: left, right$"):
            label(tmp_path / "in.parquet", column=column)
    (tmp_path / "in.csv").write_text("text\nElmsworth University\n")
    with pytest.raises(WildtextError, match="is not Parquet"):
        label(tmp_path / "in.csv")
