"""Filter hard classes: python benchmarks/filtering.py > docs/results/scale_filtering.csv

The classes are synthetic. Each runs in a fresh process, whose peak memory is reported.
"""

import multiprocessing
import resource
import string
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from random import Random

import networkx as nx

from wildtext.corpus.dumps.sample_names import invent_institutions, near_copy, spell
from wildtext.corpus.substrings import substring_components


def affiliations(count: int) -> list[str]:
    """Spellings of one institution, a third of them near-copies."""
    random = Random(0)
    [institution] = invent_institutions(1, random)
    texts, text = set(), institution.name
    while len(texts) < count:
        text = near_copy(text, random) if random.random() < 1 / 3 else spell(institution, random)
        texts.add(text.lower())
    return sorted(texts)


def unrelated(count: int) -> list[str]:
    """The automaton's worst case: no string contains another, and none shares a prefix."""
    random = Random(0)
    return ["".join(random.choices(string.ascii_lowercase, k=100)) for _ in range(count)]


def nested(length: int) -> list[str]:
    """Every substring of one string. Of all pairs, about a third are edges."""
    whole = "".join(Random(0).choices(string.ascii_lowercase, k=length))
    return sorted(
        {whole[start:end] for start in range(length) for end in range(start + 2, length + 1)}
    )


def all_pairs(texts: list[str]) -> list[int]:
    """The baseline, which tries each pair once."""
    order = sorted(texts, key=len)
    sets = nx.utils.UnionFind(texts)
    for place, part in enumerate(order):
        sets.union(part, *[whole for whole in order[place + 1 :] if part in whole])
    numbers: dict[str, int] = {}
    return [numbers.setdefault(sets[text], len(numbers)) for text in texts]


def measure(make: Callable, size: int, method: Callable) -> tuple[list[int], float, float]:
    texts = make(size)
    start = time.process_time()
    components = method(texts)
    seconds = time.process_time() - start
    return components, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def report(make: Callable, size: int, method: Callable) -> list[int]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        components, seconds, peak_gb = process.submit(measure, make, size, method).result()
    counts = f"{len(components)},{max(components) + 1}"
    print(f"{make.__name__},{method.__name__},{counts},{seconds:.2f},{peak_gb:.2f}", flush=True)
    return components


if __name__ == "__main__":
    print("class,method,strings,components,cpu_seconds,peak_gb")
    for make in (affiliations, unrelated):
        if report(make, 20_000, substring_components) != report(make, 20_000, all_pairs):
            raise SystemExit("the two methods found different components")
        report(make, 250_000, substring_components)
    report(nested, 254, substring_components)
