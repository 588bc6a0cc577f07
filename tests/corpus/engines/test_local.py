import os
from functools import partial

import pyarrow as pa
import pytest

from wildtext.common.errors import WildtextError
from wildtext.corpus.engines.local import LocalEngine

SCHEMA = pa.schema({"item": pa.int64(), "made_by": pa.string()})


def produce(maker, item, fails_at=None):
    yield pa.table([[item], [maker]], schema=SCHEMA)
    if item == fails_at:
        raise WildtextError("stopped in the middle of a part")


def test_finished_parts_are_kept_and_a_half_written_one_is_not(tmp_path):
    engine = LocalEngine(tmp_path, workers=1)
    with pytest.raises(WildtextError):
        engine.write_parts("rows", partial(produce, "first", fails_at=2), range(4), SCHEMA)
    rows = engine.write_parts("rows", partial(produce, "second"), range(4), SCHEMA).to_table()
    assert rows.to_pydict() == {"item": [0, 1, 2, 3], "made_by": ["first"] * 2 + ["second"] * 2}


def test_parts_of_other_items_are_not_reused(tmp_path):
    engine = LocalEngine(tmp_path, workers=1)
    engine.write_parts("rows", partial(produce, "first"), [1, 2, 3], SCHEMA)
    rows = engine.write_parts("rows", partial(produce, "second"), [2, 1], SCHEMA).to_table()
    assert rows.to_pydict() == {"item": [2, 1], "made_by": ["second"] * 2}


def test_workers_are_other_processes_and_their_errors_come_back(tmp_path):
    def by_process(item):
        if item < 0:
            raise WildtextError("a negative item")
        return [pa.table({"item": [item], "made_by": [str(os.getpid())]})]

    engine = LocalEngine(tmp_path, workers=2)
    rows = engine.write_parts("rows", by_process, range(5), SCHEMA).to_table()
    assert rows["item"].to_pylist() == [0, 1, 2, 3, 4]
    assert str(os.getpid()) not in rows["made_by"].to_pylist()
    with pytest.raises(WildtextError, match=r"^a negative item$"):
        engine.write_parts("rows", by_process, [1, -1], SCHEMA)


def test_a_sort_larger_than_the_memory_limit_spills_and_keeps_its_order(tmp_path):
    sql = "SELECT repeat(md5(range::VARCHAR), 2) AS text FROM range(1600000) ORDER BY text"
    rows = LocalEngine(tmp_path / "it's here", "100MB", workers=2).query("sorted", sql).to_table()
    assert rows.nbytes > 100e6
    assert rows["text"] == rows["text"].sort()


def test_running_out_of_memory_names_the_setting(tmp_path):
    with pytest.raises(WildtextError, match=r"compute\.memory_limit"):
        LocalEngine(tmp_path, "1MB").query("all", "SELECT list(range) AS n FROM range(10000000)")
