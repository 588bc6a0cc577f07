"""Section 3.2: within each class, keep one string of each component of the substring graph."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from wildtext.common.parameters import Parameters
from wildtext.corpus.engines.base import Engine
from wildtext.corpus.substrings import substring_components

COMPONENTS = pa.schema(
    {
        "text": pa.string(),
        "label": pa.string(),
        "count": pa.int64(),
        "component": pa.int64(),
        "kept": pa.bool_(),
    }
)
_STRINGS_A_TASK = 200_000


class Filtering(Parameters):
    """With `enabled` off, every string is its own component and is kept."""

    enabled: bool = True


def find_components(
    engine: Engine, voted: ds.Dataset, filtering: Filtering, seed: int
) -> ds.Dataset:
    """Every voted string, with its component's number in its class and whether it is kept."""
    sql = "SELECT label, count(*) AS strings FROM voted GROUP BY label"
    sizes = engine.query("class_sizes", sql, voted=voted).to_table().sort_by("label")
    produce = partial(
        _filter_range, [str(Path(file).absolute()) for file in voted.files], filtering, seed
    )
    return engine.write_parts("components", produce, _label_ranges(sizes), COMPONENTS)


def filter_classes(rows: pa.Table, filtering: Filtering, seed: int) -> pa.Table:
    """Add `component` and `kept` to the rows of some whole classes."""
    rows = rows.sort_by([("label", "ascending"), ("text", "ascending")])
    texts = iter(rows["text"].to_pylist())
    classes = [[next(texts) for _ in members] for _, members in groupby(rows["label"].to_pylist())]
    if filtering.enabled:
        components = substring_components(*classes)
    else:
        components = [number for members in classes for number in range(len(members))]
    kept: list[bool] = []
    for members in classes:
        kept += choose_survivors(members, components[len(kept) : len(kept) + len(members)], seed)
    rows = rows.append_column("component", pa.array(components, pa.int64()))
    return rows.append_column("kept", pa.array(kept, pa.bool_()))


def choose_survivors(texts: Sequence[str], components: Sequence[int], seed: int) -> list[bool]:
    """Keep each component's string with the lowest seeded hash, whatever the rows' order."""
    draws = [hashlib.blake2b(f"{seed} {text}".encode(), digest_size=16).digest() for text in texts]
    lowest: dict[int, bytes] = {}
    for component, draw in zip(components, draws, strict=True):
        lowest[component] = min(draw, lowest.get(component, draw))
    return [draw == lowest[component] for component, draw in zip(components, draws, strict=True)]


def _label_ranges(sizes: pa.Table) -> list[tuple[str, str]]:
    """Runs of whole classes, by first and last label, each about one task's worth of strings."""
    ranges: list[tuple[str, str]] = []
    room = 0
    for label, strings in zip(*sizes.to_pydict().values(), strict=True):
        if strings > room:
            ranges.append((label, label))
            room = _STRINGS_A_TASK
        ranges[-1] = (ranges[-1][0], label)
        room -= strings
    return ranges


def _filter_range(
    files: list[str], filtering: Filtering, seed: int, labels: tuple[str, str]
) -> Iterator[pa.Table]:
    # The voted table is sorted by label, so Parquet's statistics skip nearly all of it.
    in_range = (pc.field("label") >= labels[0]) & (pc.field("label") <= labels[1])
    rows = ds.dataset(files).to_table(["text", "label", "count"], in_range, use_threads=False)
    yield filter_classes(rows, filtering, seed)
