import os
import subprocess
import sys

from wildtext.common.kernels import kernel

LOOP = """
from wildtext.common.kernels import kernel
from constants import SIZE

@kernel
def size():
    return SIZE

print(size(), sum(size.stats.cache_hits.values()))
"""


def test_code_compiled_for_another_files_older_constant_is_never_loaded(tmp_path):
    (tmp_path / "loop.py").write_text(LOOP)
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}

    def run(size):
        (tmp_path / "constants.py").write_text(f"SIZE = {size}")
        command = [sys.executable, "-B", tmp_path / "loop.py"]
        return subprocess.check_output(command, text=True, env=environment).split()

    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_a_kernel_runs_where_no_folder_can_be_written(monkeypatch):
    def refuse(*args, **options):
        raise PermissionError

    def double(number):
        return 2 * number

    monkeypatch.setattr("numba.core.caching.os.makedirs", refuse)
    assert kernel(double)(21) == 42


def test_a_kernel_counts_as_uncompiled_until_some_process_has_cached_it(tmp_path):
    (tmp_path / "constants.py").write_text("SIZE = 1")
    count = "from wildtext.common.kernels import uncompiled; print(uncompiled(('__main__',)))\n"
    (tmp_path / "loop.py").write_text(LOOP.replace("print(", count + "print("))
    command = [sys.executable, "-B", tmp_path / "loop.py"]
    assert [subprocess.check_output(command, text=True).split()[0] for _ in "12"] == ["1", "0"]
