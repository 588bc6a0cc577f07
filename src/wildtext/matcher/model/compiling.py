"""On a machine's first build, compile the search in a second process while the index is built."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, Popen, TimeoutExpired
from threading import Thread

from wildtext.common.kernels import uncompiled
from wildtext.common.progress import progress
from wildtext.matcher.index.build import IndexBuilder
from wildtext.matcher.index.sources import example_pairs
from wildtext.matcher.rerank.ranking import Ranker
from wildtext.matcher.rerank.shipped import load_trees
from wildtext.matcher.search.batches import cores
from wildtext.registry import registry_table
from wildtext.registry.labelled import LABELLED
from wildtext.registry.shapes import new_record

# The folders whose kernels every string passes through.
_PACKAGES = tuple(
    f"wildtext.matcher.{name}." for name in ("compiled", "text", "search", "rerank", "boosting")
)


@contextmanager
def compiling_meanwhile() -> Iterator[None]:
    """Numba's cache hands the machine code over. Whatever it lacks is compiled on first use."""
    if cores() == 1 or not sys.executable or not (total := uncompiled(_PACKAGES)):
        yield
        return
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    command = [sys.executable, "-P", "-m", __name__]
    compiler = Popen(command, env=environment, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
    watcher = Thread(target=_show_progress, args=(compiler, total))
    watcher.start()
    try:
        yield
        compiler.wait()
    finally:
        compiler.kill()
        watcher.join()


def _show_progress(compiler: Popen[bytes], total: int) -> None:
    with progress(None, "compiling (once)", total, unit=" loops") as bar:
        while compiler.returncode is None:
            with suppress(TimeoutExpired):
                compiler.wait(timeout=0.5)
            bar.update(total - uncompiled(_PACKAGES) - bar.n)


def _match_one_string() -> None:
    name = "Example University"
    registry = registry_table([new_record("1", name)])
    index = IndexBuilder(registry).build(example_pairs(registry, LABELLED.empty_table()))
    Ranker(index, load_trees()).shortlists([name])


if __name__ == "__main__":
    _match_one_string()
