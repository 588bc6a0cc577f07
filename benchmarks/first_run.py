"""CPU seconds of `kedro run --pipeline=lotinsts` on the sample, with nothing compiled yet.

python benchmarks/first_run.py OTHER/.venv/bin/python

Each named Python, and then this one, runs its own wildtext in a new project.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def first_run(python: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        caches = {"NUMBA_CACHE_DIR": f"{folder}/numba", "XDG_CACHE_HOME": f"{folder}/cache"}
        options = {"cwd": folder, "env": os.environ | caches, "check": True, "stdout": sys.stderr}
        subprocess.run([Path(python).with_name("wildtext"), "init"], **options)
        before = cpu_seconds()
        subprocess.run([python, "-m", "kedro", "run", "--pipeline=lotinsts"], **options)
        return cpu_seconds() - before


if __name__ == "__main__":
    pythons = [*(str(Path(python).absolute()) for python in sys.argv[1:]), sys.executable]
    times = [first_run(python) for python in pythons]
    for python, seconds in zip(pythons, times, strict=True):
        print(f"{seconds:7.1f} s  {seconds / times[0]:.2f}  {python}")
