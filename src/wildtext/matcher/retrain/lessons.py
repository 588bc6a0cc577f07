"""The same strings against several indexes, so that one chooser serves whatever users build."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from wildtext.matcher.choose.chooser import Lesson
from wildtext.matcher.index.build import build_index
from wildtext.matcher.index.schema import Index
from wildtext.matcher.index.sources import example_pairs
from wildtext.matcher.ranking import make_lesson
from wildtext.matcher.retrain.labels import creation_dates
from wildtext.matcher.retrain.made_up import Inventor
from wildtext.sources.registries import registry_table
from wildtext.sources.registries.shapes import new_record

_MADE_UP = 2500  # strings an index
_DAMAGED = 1200
_BORROWED = 5000
_MADE_UP_WEIGHT, _BORROWED_WEIGHT = 0.4, 0.4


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


def labelled_strings(labelled: pd.DataFrame, registry: pa.Table, seed: int) -> pd.DataFrame:
    """Add to a table of `text`, `ids` and `source` what training needs to know of each string."""
    dates = dict(zip(registry["id"].to_pylist(), creation_dates(registry), strict=True))
    newest = labelled["ids"].map(lambda ids: max((dates.get(id, "") for id in ids), default=""))
    return labelled.assign(
        labelled_on=newest.groupby(labelled["source"]).transform("max"),
        complete=True,
        weight=1.0,
        group=np.random.default_rng(seed).permutation(len(labelled)),
    )


def borrow_examples(examples: pa.Table, seed: int) -> tuple[pa.Table, pd.DataFrame]:
    """Split off examples for the chooser to learn from, spread over the institutions.

    They list an institution that the string names, but often not all.
    """
    rows = examples.select(["text", "ids"]).to_pandas().sample(frac=1, random_state=seed)
    rows = rows[rows["ids"].map(len) > 0]
    institutions, several = rows["ids"].map("|".join), rows["ids"].map(len) > 1
    spread = rows.groupby(institutions).cumcount() < 2
    rows = pd.concat([rows[spread & several][:_BORROWED // 4], rows[spread & ~several][:_BORROWED]])
    rest = examples.take(np.setdiff1d(np.arange(len(examples)), rows.index))
    return rest, _trusted(rows, "examples", _BORROWED_WEIGHT).assign(complete=False)


def training_strings(
    labelled: pd.DataFrame, borrowed: pd.DataFrame, inventor: Inventor, seed: int
) -> pd.DataFrame:
    """The labelled strings first, then borrowed, damaged and made-up ones."""
    damaged = labelled.sample(min(_DAMAGED, len(labelled)), random_state=seed)
    damaged = damaged.assign(
        text=damaged["text"].map(inventor.damaged), weight=_MADE_UP_WEIGHT, source="damaged"
    )
    made_up = pd.DataFrame(inventor.strings(_MADE_UP), columns=["text", "ids"])
    made_up = _trusted(made_up, "made up", _MADE_UP_WEIGHT)
    return pd.concat([labelled, borrowed, damaged, made_up], ignore_index=True)


def lesson_for(setting: Setting, index: Index, strings: pd.DataFrame) -> Lesson:
    numbers = {id: number for number, id in enumerate(setting.registry["id"].to_pylist())}
    return make_lesson(
        index,
        strings["text"].tolist(),
        [{numbers[id] for id in ids if id in numbers} for ids in strings["ids"]],
        (setting.weight * strings["weight"]).to_numpy(np.float32),
        strings["group"].to_numpy(),
    )


def _trusted(rows: pd.DataFrame, source: str, weight: float) -> pd.DataFrame:
    return rows.assign(
        source=source, labelled_on="9999", complete=True, weight=weight, group=range(len(rows))
    )
