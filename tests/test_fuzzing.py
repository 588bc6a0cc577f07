import runpy
from pathlib import Path


def test_damaged_exports_are_read_or_refused_but_never_crash(tmp_path):
    fuzz = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "papers_fuzz.py"))
    for data in fuzz["damaged_files"](seed=0, rounds=400, swell_to=5000):
        fuzz["read"](tmp_path / "export", data)
