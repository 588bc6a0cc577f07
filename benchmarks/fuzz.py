"""Damage the sample files at random, and parse each under a cap on time and memory.

python benchmarks/fuzz.py [exports] [shops] [tables] [strings] [--rounds 5000] [--seed 0]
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
from functools import cache
from pathlib import Path

from wildtext import Matcher, WildtextError
from wildtext.common.tables import open_table
from wildtext.papers.reading import read_exports
from wildtext.products.catalogue.reading import read_export
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record

TESTS = Path(__file__).parents[1] / "tests"
EXPORTS, SHOPS = TESTS / "papers" / "exports", TESTS / "products" / "shops" / "exports"
MARKS = [bytes([mark]) for mark in b'[](){}<>;,.&@"\\ \t\r\n\0\xff/|=']
MARKS += [b"null", b"\\ud800", b"&#0;", b"&#xD800;", b"1e999", b"<a>", b"\n   ", b"; a", b"\\href"]
MARKS += [b"&#", b"1", b"a@", b"www.", *(text.encode() for text in ("Ã©", "大", "\u0301", "ﷺ"))]
MOST_BYTES = 6_000_000_000


def export_texts(path: Path) -> Iterator[str]:
    for paper in read_exports(path).papers:
        yield from (paper.title, *paper.ids.values(), *(author.name for author in paper.authors))
        yield from (address.text for address in paper.addresses)


def shop_texts(path: Path) -> Iterator[str]:
    for listing in read_export(path).listings:
        yield from (listing.key, listing.title, listing.brand, *listing.categories)


def table_texts(path: Path) -> Iterator[str]:
    with open_table(path) as table:
        for row in table:
            assert len(row) == len(table.columns)
            yield from row


def string_texts(path: Path) -> Iterator[str]:
    """The longest lines are the damaged ones, and go through repair and search."""
    lines = sorted(path.read_text("utf-8", "replace").splitlines(), key=len)[-10:]
    for result in small_matcher().match([line[:5000] for line in lines]):
        yield from (match.evidence for match in result.matches)


@cache
def small_matcher() -> Matcher:
    names = ("University of Otago", "Kyoto University", "Aarhus University Hospital")
    return Matcher.build(registry_table(new_record(name, name) for name in names), None)


PARSERS = {
    "exports": (export_texts, [EXPORTS, EXPORTS.with_name("dialects")]),
    "shops": (shop_texts, [SHOPS / "forms"]),
    "tables": (table_texts, [EXPORTS, SHOPS / "forms"]),
    "strings": (string_texts, [EXPORTS]),
}


def damaged_files(parser: str, seed: int, rounds: int, swell_to: int) -> Iterator[bytes]:
    """Samples with stretches cut, moved or replaced. One in ten repeats a stretch at length."""
    pick = random.Random(seed)
    paths = sorted(path for folder in PARSERS[parser][1] for path in folder.rglob("[!.]*"))
    samples = [path.read_bytes() for path in paths if path.is_file()]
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


def parse(parser: str, path: Path, data: bytes) -> None:
    """Anything is either refused in a line, or read into text that can be written out."""
    path.write_bytes(data)
    with suppress(WildtextError):
        "".join(PARSERS[parser][0](path)).encode()


def count_failures(parser: str, arguments: argparse.Namespace) -> int:
    folder, failures, slowest = Path(tempfile.mkdtemp()), 0, 0.0
    for number, data in enumerate(damaged_files(parser, arguments.seed, arguments.rounds, 200_000)):
        start, problem = time.process_time(), ""
        try:
            parse(parser, folder / "file", data)
        except Exception as error:
            problem = repr(error)[:200]
        seconds = time.process_time() - start if number else 0  # the first one imports and compiles
        slowest = max(slowest, seconds)
        if problem or seconds > arguments.most_seconds:
            failures += 1
            print((folder / "file").rename(folder / str(number)), f"{seconds:.1f} s", problem)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{parser}: {failures} failed; slowest {slowest:.2f} s, peak {peak:.2f} GB", flush=True)
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", default=list(PARSERS))
    parser.add_argument("--rounds", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--most-seconds", type=float, default=2.0, help="of CPU, for one file")
    arguments = parser.parse_args()
    logging.disable()
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    sys.exit(bool(sum(count_failures(name, arguments) for name in arguments.parsers)))


if __name__ == "__main__":
    main()
