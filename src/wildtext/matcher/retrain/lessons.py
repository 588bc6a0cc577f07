"""The same strings against several indexes, so that one chooser serves whatever users build."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd
import pyarrow as pa

from wildtext.matcher.choose.chooser import Lesson
from wildtext.matcher.index.build import build_index
from wildtext.matcher.index.schema import Index
from wildtext.matcher.index.sources import example_pairs
from wildtext.matcher.ranking import make_lesson
from wildtext.matcher.retrain.made_up import Inventor
from wildtext.sources.registries import registry_table
from wildtext.sources.registries.shapes import new_record

_MADE_UP = 2500  # strings an index
_DAMAGED = 1200
_MADE_UP_WEIGHT = 0.4


@dataclass(frozen=True)
class Setting:
    """A registry and examples that a user might bring, and how much they count in training."""

    name: str
    registry: pa.Table
    examples: pa.Table
    weight: float

    def index(self) -> Index:
        return build_index(self.registry, example_pairs(self.registry, self.examples))


def settings(registry: pa.Table, examples: pa.Table, named: set[str], seed: int) -> Iterator[Setting]:
    """`named` are the ids of the labelled strings."""
    random = np.random.default_rng(seed)
    yield Setting("registry and examples", registry, examples, 1.0)
    yield Setting("registry alone", registry, examples.slice(0, 0), 0.7)
    some_records = registry.filter(random.random(len(registry)) > 0.12)
    some_examples = examples.filter(random.random(len(examples)) < 0.05)
    yield Setting("records missing, few examples", some_records, some_examples, 0.3)
    rows = registry.select(["id", "name"]).to_pylist()
    listed = [row for row in rows if random.random() < (0.5 if row["id"] in named else 0.02)]
    names_only = registry_table(new_record(row["id"], row["name"]) for row in listed)
    yield Setting("a short list of names", names_only, examples.slice(0, 0), 0.2)


def training_strings(labelled: pd.DataFrame, inventor: Inventor, seed: int) -> pd.DataFrame:
    """The labelled strings (text, ids, weight, group) first, then damaged and made-up ones."""
    damaged = labelled.sample(min(_DAMAGED, len(labelled)), random_state=seed)
    damaged = damaged.assign(
        text=damaged["text"].map(inventor.damaged), weight=damaged["weight"] * _MADE_UP_WEIGHT
    )
    made_up = pd.DataFrame(inventor.strings(_MADE_UP), columns=["text", "ids"])
    groups = Random(seed).sample(range(len(made_up)), len(made_up))
    made_up = made_up.assign(weight=_MADE_UP_WEIGHT, group=groups)
    return pd.concat([labelled, damaged, made_up], ignore_index=True)


def lesson_for(setting: Setting, index: Index, strings: pd.DataFrame) -> Lesson:
    numbers = {id: number for number, id in enumerate(setting.registry["id"].to_pylist())}
    return make_lesson(
        index,
        strings["text"].tolist(),
        [{numbers[id] for id in ids if id in numbers} for ids in strings["ids"]],
        (setting.weight * strings["weight"]).to_numpy(np.float32),
        strings["group"].to_numpy(),
    )
