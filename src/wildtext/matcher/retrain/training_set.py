"""The same strings against several indexes, so that one chooser serves whatever users build."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
import pyarrow as pa

from wildtext.matcher.choose.chooser import LabelledCandidates
from wildtext.matcher.choose.ranking import label_candidates
from wildtext.matcher.compiled.arrays import groups_of
from wildtext.matcher.index.build import build_index
from wildtext.matcher.index.schema import Index
from wildtext.matcher.index.sources import example_pairs
from wildtext.matcher.retrain.labels import curate
from wildtext.matcher.retrain.strings import borrow_examples, invented_strings, labelled_strings
from wildtext.matcher.retrain.synthetic import StringGenerator
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record

_GAPPED = "records missing, few examples"
_MOST_STRANGERS = 25  # strings of one missing institution


class Setting(NamedTuple):
    """A registry and examples that a user might bring, and how much they count in training."""

    name: str
    registry: pa.Table
    examples: pa.Table
    weight: float
    judged_by: tuple[str, ...] = ()  # sources of strings


@dataclass(frozen=True)
class Unit:
    setting: str
    strings: pd.DataFrame
    given: LabelledCandidates
    curated: LabelledCandidates


@dataclass(frozen=True)
class Course:
    units: list[Unit]
    gapped_index: Index
    strangers: pd.DataFrame  # `text` and `id` of institutions that the gapped index lacks


def prepare_course(
    registry: pa.Table, examples: pa.Table, labelled: pd.DataFrame, seed: int
) -> Course:
    labelled = labelled_strings(labelled, registry, seed)
    examples, borrowed = borrow_examples(examples, registry, seed)
    inventor = StringGenerator(registry, examples["text"].to_pylist(), seed)
    units, indexes = [], {}
    for number, setting in enumerate(_settings(registry, examples, labelled, seed)):
        index = build_index(setting.registry, example_pairs(setting.registry, setting.examples))
        invented = invented_strings(labelled, inventor, seed + number)
        strings = pd.concat([labelled, borrowed, invented], ignore_index=True)
        units.append(prepare_unit(setting, index, strings))
        indexes[setting.name] = index
    return Course(units, indexes[_GAPPED], _strangers(examples, labelled, seed))


def prepare_unit(setting: Setting, index: Index, strings: pd.DataFrame) -> Unit:
    numbers = {id: number for number, id in enumerate(setting.registry["id"].to_pylist())}
    named = [{numbers[id] for id in ids if id in numbers} for ids in strings["ids"]]
    weight = (setting.weight * strings["weight"]).to_numpy(np.float32)
    given = label_candidates(
        index, strings["text"].tolist(), named, weight, strings["group"].to_numpy()
    )
    strings = strings.assign(known_ids=list(map(len, named)))
    curated = curate(given, strings, setting.registry)
    # Confidences are scaled to real strings' labels, as given, where the registry is whole.
    judged = (
        strings["source"]
        .isin(setting.judged_by)
        .to_numpy()[groups_of(given.features.shortlists.offsets)]
    )
    return Unit(setting.name, strings, replace(given, weight=given.weight * judged), curated)


def eighth(id: str) -> int:
    """Which eighth of all records an id falls in. The verifier learns from eighth 0 alone."""
    return crc32(id.encode()) % 8


def _settings(
    registry: pa.Table, examples: pa.Table, labelled: pd.DataFrame, seed: int
) -> Iterator[Setting]:
    random, no_examples = np.random.default_rng(seed), examples.slice(0, 0)
    real = tuple(labelled["source"].unique())
    yield Setting("registry and examples", registry, examples, 1.0, real)
    yield Setting("registry alone", registry, no_examples, 0.7, real)
    gapped = registry.filter([eighth(id) != 0 for id in registry["id"].to_pylist()])
    yield Setting(_GAPPED, gapped, examples.filter(random.random(len(examples)) < 0.05), 0.3)
    yield _short_list(registry, labelled, random)


def _short_list(registry: pa.Table, labelled: pd.DataFrame, random: np.random.Generator) -> Setting:
    """A user's own bare names. Some records are known only by examples, which strings repeat."""
    named = set(labelled["ids"].explode())
    listed = [
        row
        for row in registry.select(["id", "name"]).to_pylist()
        if random.random() < (0.5 if row["id"] in named else 0.02)
    ]
    nameless = {row["id"] for row in listed if random.random() < 0.2}
    records = registry_table(
        new_record(row["id"], "" if row["id"] in nameless else row["name"]) for row in listed
    )
    examples = labelled.loc[~labelled["ids"].map(nameless.isdisjoint), ["text", "ids"]]
    return Setting("a short list of names", records, pa.Table.from_pandas(examples), 0.25)


def _strangers(examples: pa.Table, labelled: pd.DataFrame, seed: int) -> pd.DataFrame:
    rows = pd.concat([examples.to_pandas(), labelled])[["text", "ids"]]
    rows = rows[rows["ids"].map(len) == 1].explode("ids").rename(columns={"ids": "id"})
    rows = rows[rows["id"].map(eighth) == 0].sample(frac=1, random_state=seed)
    return rows[rows.groupby("id").cumcount() < _MOST_STRANGERS]
