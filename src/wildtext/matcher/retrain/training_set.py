"""The same strings against several indexes, so that one reranker serves whatever users build."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.matcher.compiled.arrays import Rows, groups_of
from wildtext.matcher.index.build import IndexBuilder
from wildtext.matcher.index.schema import Index
from wildtext.matcher.index.sources import example_pairs
from wildtext.matcher.retrain.labelling import MentionCandidates, label_candidates
from wildtext.matcher.retrain.strings import DAMAGED, MADE_UP, Inventor, labelled_strings
from wildtext.matcher.retrain.writer import Writer
from wildtext.matcher.text.scripts import scripts_of
from wildtext.registry import registry_table
from wildtext.registry.labelled import LABELLED
from wildtext.registry.shapes import new_record

WITH_EXAMPLES, ALONE, HALVED = "registry and examples", "registry alone", "half the registry"

_SMALL_SIZES = (300, 300, 500, 900, 900, 900, 4000)


class Setting(NamedTuple):
    """A registry and examples that a user might bring, and how much they count in training."""

    name: str
    registry: pa.Table
    examples: pa.Table
    weight: float


@dataclass(frozen=True)
class Run:
    """The strings' candidates in one setting. `named` counts each one's ids in its registry."""

    setting: str
    strings: pd.DataFrame
    candidates: MentionCandidates

    @property
    def sources(self) -> Rows:
        """Of each candidate's string."""
        return self.strings["source"].to_numpy()[groups_of(self.candidates.shortlists.offsets)]

    def is_typical(self, atypical: Sequence[str]) -> Rows:
        """The rows that calibrate the confidences: real strings against a whole registry."""
        is_fair = ~np.isin(self.sources, [DAMAGED, MADE_UP, *atypical])
        return np.asarray(is_fair & (self.setting in (WITH_EXAMPLES, ALONE)))


def prepare_runs(
    registry: pa.Table, examples: pa.Table, labelled: pd.DataFrame, seed: int
) -> list[Run]:
    labelled = labelled_strings(labelled, seed)
    is_query = pc.is_in(examples["text"], pa.array(labelled["text"], pa.string()))
    examples = examples.filter(pc.invert(is_query))
    writer = Writer(registry, examples["text"].to_pylist(), seed)
    inventor, runs = Inventor(writer), []
    for number, setting in enumerate(settings(registry, examples, labelled, writer, seed)):
        if not len(setting.registry):
            continue
        pairs = example_pairs(setting.registry, setting.examples)
        index = IndexBuilder(setting.registry).build(pairs)
        invented = inventor.strings(labelled, setting.weight, seed + number)
        runs.append(run_strings(setting, index, pd.concat([labelled, invented], ignore_index=True)))
    return runs


def run_strings(setting: Setting, index: Index, strings: pd.DataFrame) -> Run:
    numbers = {id: number for number, id in enumerate(setting.registry["id"].to_pylist())}
    named, allowed = (
        [{numbers[id] for id in ids if id in numbers} for ids in strings[column]]
        for column in ("ids", "allowed_ids")
    )
    weight = (setting.weight * strings["weight"]).to_numpy(np.float32)
    candidates = label_candidates(
        index, strings["text"].tolist(), named, weight, strings["group"].to_numpy(), allowed
    )
    return Run(setting.name, strings.assign(named=list(map(len, named))), candidates)


def eighth(id: str) -> int:
    """Which eighth of all records an id falls in."""
    return crc32(id.encode()) % 8


def settings(
    registry: pa.Table,
    examples: pa.Table,
    labelled: pd.DataFrame,
    writer: Writer,
    seed: int,
) -> Iterator[Setting]:
    random, no_examples = np.random.default_rng(seed), examples.slice(0, 0)
    few_examples = examples.filter(random.random(len(examples)) < 0.05)
    yield Setting(WITH_EXAMPLES, registry, examples, 0.8)
    yield Setting(ALONE, registry, no_examples, 1.0)
    half = registry.filter([eighth(id) >= 4 for id in registry["id"].to_pylist()])
    yield Setting(HALVED, _in_latin_letters(half), few_examples, 0.25)

    # Users list the institutions that their strings are about.
    is_named = pc.is_in(registry["id"], pa.array(labelled["ids"].explode().dropna(), pa.string()))
    named = registry.filter(is_named)
    for number, size in enumerate(_SMALL_SIZES):
        small = named.take(np.sort(random.permutation(len(named))[:size]))
        own_examples = no_examples if number % 2 else examples
        yield Setting("a small registry", small, own_examples, 0.5)
    for share in (0.1, 0.4):
        yield _bare_names(named.filter(random.random(len(named)) < share), labelled, random)
    for share in (0.08, 0.3):
        yield _taught_names(named.filter(random.random(len(named)) < share), writer)


def _in_latin_letters(records: pa.Table) -> pa.Table:
    """Without names in other scripts, such strings must be matched by translation."""
    for column in ("labels", "aliases"):
        names = records[column].to_pylist()
        kept = [[name for name in own if not scripts_of([name])[0]] for own in names]
        field = records.field(column)
        position = records.column_names.index(column)
        records = records.set_column(position, field, pa.array(kept, field.type))
    return records


def _taught_names(records: pa.Table, writer: Writer) -> Setting:
    """The registry has one name of each record, and examples teach the others."""
    kept, rows = [], []
    for row in records.to_pylist():
        *others, name = dict.fromkeys([row["name"], *row["labels"], *row["aliases"]])
        place = {"name": row["city"], "country_code": row["country"]}
        kept.append(new_record(row["id"], name, place=place, types=row["types"]))
        texts = [text for other in others for text in writer.examples_of(other, row["id"])]
        rows += [{"text": text, "ids": [row["id"]], "count": 1} for text in texts]
    examples = pa.Table.from_pylist(rows, LABELLED)
    return Setting("names taught by examples", registry_table(kept), examples, 0.5)


def _bare_names(records: pa.Table, labelled: pd.DataFrame, random: np.random.Generator) -> Setting:
    """A user's own list. Some records are known only by examples, which strings repeat."""
    listed = records.select(["id", "name"]).to_pylist()
    nameless = {row["id"] for row in listed if random.random() < 0.2}
    registry = registry_table(
        new_record(row["id"], "" if row["id"] in nameless else row["name"]) for row in listed
    )
    examples = labelled.loc[~labelled["ids"].map(nameless.isdisjoint), ["text", "ids"]]
    examples["ids"] = examples["ids"].map(lambda ids: [id for id in ids if id in nameless])
    table = pa.Table.from_pandas(examples.assign(count=1), LABELLED)
    return Setting("a list of bare names", registry, table, 0.25)
