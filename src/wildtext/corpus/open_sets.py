"""The fixed test sets of Sections 4.2 and 4.3: the OSC mix, and balanced OSV pairs."""

import random
from collections import defaultdict
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from pydantic import Field

from wildtext.common.parameters import Parameters
from wildtext.corpus.engines.base import Engine
from wildtext.corpus.partition import draw

PAIRS = pa.schema({"left": pa.string(), "right": pa.string(), "same": pa.bool_()})
OPEN_SUBSET = "CASE subset WHEN 'many' THEN 'frequent' WHEN 'few' THEN 'rare' ELSE subset END"
_PARTNERS = 3

Classes = Sequence[Sequence[str]]


class Verification(Parameters):
    """The most pairs in each of the two OSV sets."""

    max_pairs: int = Field(default=10_000, ge=2)


def osc_mix(engine: Engine, partition: ds.Dataset, seed: int) -> ds.Dataset:
    """The whole open set and as many closed-test strings, or all of them if they are fewer."""
    sql = f"""
        SELECT text, label, split = 'open' AS is_open, {OPEN_SUBSET} AS subset
        FROM strings WHERE split IN ('open', 'test')
        QUALIFY row_number() OVER (PARTITION BY split ORDER BY {draw("osc", seed, "text")}, text)
                <= count(*) FILTER (split = 'open') OVER ()
        ORDER BY label, text
    """
    return engine.query("osc_test", sql, strings=partition)


def osv_pairs(partition: ds.Dataset, max_pairs: int, seed: int) -> tuple[pa.Table, pa.Table]:
    """Pairs for choosing the threshold and pairs for the test, which share no class."""
    rows = partition.to_table(["label", "text"], pc.field("split") == "open")
    members = defaultdict(list)
    for label, text in sorted(zip(*rows.to_pydict().values(), strict=True)):
        members[label].append(text)
    # Alternate classes in order of size, so that the halves have similar class sizes.
    classes = sorted(members.values(), key=len, reverse=True)
    generator = random.Random(seed)
    return (
        balanced_pairs(classes[1::2], max_pairs, generator),
        balanced_pairs(classes[::2], max_pairs, generator),
    )


def balanced_pairs(classes: Classes, max_pairs: int, generator: random.Random) -> pa.Table:
    """As many pairs of one class as of two, with no pair twice.

    Each positive pair has a negative with the same left string, so that nothing about one
    string alone tells the answer.
    """
    texts = [text for members in classes for text in members]
    positives = []
    start = 0
    for members in classes:
        own = range(start, start + len(members))
        positives += [(left, right, own) for left, right in _positive_pairs(own, generator)]
        start = own.stop
    generator.shuffle(positives)

    pairs: dict[frozenset[int], tuple[str, str, bool]] = {}
    for left, right, own in positives:
        if len(pairs) + 2 > max_pairs or len(own) == len(texts):
            break
        negative = (own.stop + generator.randrange(len(texts) - len(own))) % len(texts)
        if frozenset((left, negative)) not in pairs:
            pairs[frozenset((left, right))] = (texts[left], texts[right], True)
            pairs[frozenset((left, negative))] = (texts[left], texts[negative], False)
    rows = [dict(zip(PAIRS.names, pair, strict=True)) for pair in pairs.values()]
    return pa.Table.from_pylist(rows, PAIRS)


def _positive_pairs(members: range, generator: random.Random) -> list[tuple[int, int]]:
    """Each member with the next few in a shuffled order, so a large class gives linearly many."""
    order = generator.sample(members, len(members))
    return [
        (left, right)
        for place, left in enumerate(order)
        for right in order[place + 1 : place + 1 + _PARTNERS]
    ]
