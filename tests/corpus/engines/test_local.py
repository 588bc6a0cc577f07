import os
from functools import partial

import pyarrow as pa
import pytest

from wildtext.common.errors import WildtextError
from wildtext.corpus.engines.local import LocalEngine

SCHEMA = pa.schema({"item": pa.int64(), "made_by": pa.string()})


def produce(maker, item):
    yield pa.table([[item], [maker]], schema=SCHEMA)


def test_finished_parts_are_kept_and_a_half_written_one_is_not(tmp_path):
    engine, maker = LocalEngine(tmp_path, workers=1), "first"

    def stop_at_first(item):
        yield from produce(maker, item)
        if (maker, item) == ("first", 2):
            raise WildtextError("stopped in the middle of a part")

    with pytest.raises(WildtextError):
        engine.write_parts("rows", stop_at_first, range(4), SCHEMA)
    maker = "second"
    rows = engine.write_parts("rows", stop_at_first, range(4), SCHEMA).to_table()
    assert rows.to_pydict() == {"item": [0, 1, 2, 3], "made_by": ["first"] * 2 + ["second"] * 2}


@pytest.mark.parametrize(("maker", "items"), [("first", [2, 1]), ("second", [1, 2, 3])])
def test_parts_of_other_work_are_not_reused(tmp_path, maker, items):
    engine = LocalEngine(tmp_path, workers=1)
    engine.write_parts("rows", partial(produce, "first"), [1, 2, 3], SCHEMA)
    rows = engine.write_parts("rows", partial(produce, maker), items, SCHEMA).to_table()
    assert rows.to_pydict() == {"item": items, "made_by": [maker] * len(items)}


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
