"""Damage the sample exports at random, and read each under a cap on time and memory.

python benchmarks/papers_fuzz.py [--rounds 20000] [--seed 0]
"""

import argparse
import logging
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from wildtext import WildtextError
from wildtext.papers.reading import read_exports

SAMPLES = Path(__file__).parents[1] / "tests" / "papers" / "exports"
MARKS = [bytes([mark]) for mark in b'[](){}<>;,.&@"\\ \t\r\n\0\xff']
MARKS += [b"null", b"\\ud800", b"&#0;", b"&#xD800;", b"1e999", b"<a>", b"\n   ", b"; a", b"\\href"]
MOST_BYTES = 4_000_000_000


def damaged_files(seed: int, rounds: int, swell_to: int) -> Iterator[bytes]:
    """Samples with stretches cut, moved or replaced. One in ten repeats a stretch at length."""
    pick = random.Random(seed)
    samples = [path.read_bytes() for path in sorted(SAMPLES.rglob("[!.]*")) if path.is_file()]
    for _ in range(rounds):
        data = pick.choice(samples)
        for _ in range(pick.randint(1, 4)):
            start, other = pick.randrange(len(data)), pick.randrange(len(data))
            size = pick.choice([0, 1, 5, 40, 400])
            new = pick.choice([b" ", pick.choice(MARKS), data[other : other + size + 1]])
            data = data[:start] + new + data[start + size :]
        if pick.random() < 0.1:
            start = pick.randrange(len(data))
            stretch = data[start : start + pick.choice([1, 3, 20, 100, 600])]
            stretch = pick.choice([stretch, stretch, pick.choice(MARKS)])
            data = data[:start] + stretch * (swell_to // len(stretch)) + data[start:]
        yield data


def read(path: Path, data: bytes) -> None:
    """Anything is either refused in a line, or read into text that can be written out."""
    path.write_bytes(data)
    with suppress(WildtextError):
        for paper in read_exports(path).papers:
            texts = [*(a.name for a in paper.authors), *(a.text for a in paper.addresses)]
            "".join([paper.title, *paper.ids.values(), *texts]).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--most-seconds", type=float, default=1.0, help="of CPU, for one file")
    arguments = parser.parse_args()
    logging.disable()
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    folder, failures, slowest = Path(tempfile.mkdtemp()), 0, 0.0
    for number, data in enumerate(damaged_files(arguments.seed, arguments.rounds, 200_000)):
        start, problem = time.process_time(), ""
        try:
            read(folder / "export", data)
        except Exception as error:
            problem = repr(error)[:200]
        seconds = time.process_time() - start
        slowest = max(slowest, seconds)
        if problem or seconds > arguments.most_seconds:
            failures += 1
            print((folder / "export").rename(folder / str(number)), f"{seconds:.1f} s", problem)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"{arguments.rounds} files, {failures} failed; slowest {slowest:.2f} s, peak {peak:.2f} GB"
    )
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
