import runpy
from pathlib import Path

import pytest

FUZZ = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "fuzz.py"))


@pytest.mark.parametrize("parser", FUZZ["PARSERS"])
def test_damaged_files_are_read_or_refused_but_never_crash(parser, tmp_path):
    for data in FUZZ["damaged_files"](parser, seed=0, rounds=250, swell_to=5000):
        FUZZ["parse"](parser, tmp_path / "file", data)
