"""A sweep that is killed again and again, each time at a random one of its writes to disk."""

import os
import random
import signal
import sys

import pytest

from wildtext.workflow.sweep import grid_points, sweep

WRITES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "shutil.copyfile"}


def run_sweep(toy):
    points = grid_points(["rules.min_letters=3,5,7"])
    return list(sweep("lotinsts", points, {}, lambda values: toy.session(None, values)))


def is_killed(toy, writes):
    """Sweep in a copy of this process, which dies just before that many writes are done."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    left = iter(range(writes))

    def count(event, _):
        if event in WRITES and next(left, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)
    try:
        run_sweep(toy)
    finally:
        os._exit(0)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_sweep_survives_kills_at_random_points(toy):
    def project_files():
        files = (file for file in toy.folder.glob("data/0*/**/*") if file.is_file())
        return {file: file.read_bytes() for file in files if "workspace" not in file.parts}

    toy.run()
    before, draws = project_files(), random.Random(0)
    for _ in range(5):
        assert is_killed(toy, draws.randrange(10, 70))
        assert project_files() == before
    toy.ran = []
    results = run_sweep(toy)
    assert [result.scores["toy.word.overall.known"] for result in results] == [2, 1, 0]
    assert len(toy.ran) < 9
    assert toy.session().stale("lotinsts") == {}
