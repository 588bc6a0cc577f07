"""The strings that the chooser learns from, as one table.

Its columns are `text`, `ids`, `source`, `weight`, `group` (for folds), `labelled_on` (no record
made later could be chosen) and `complete` (the ids are meant to be all that the string names).
"""

import numpy as np
import pandas as pd
import pyarrow as pa

from wildtext.matcher.retrain.labels import MADE_UP, creation_dates
from wildtext.matcher.retrain.synthetic import StringGenerator

_MADE_UP_STRINGS, _DAMAGED_STRINGS, _BORROWED_STRINGS = 2900, 1200, 1200
_LESSER_WEIGHT = 0.4


def labelled_strings(labelled: pd.DataFrame, registry: pa.Table, seed: int) -> pd.DataFrame:
    """Complete a table of `text`, `ids` and `source`. A large source weighs less a string."""
    dates = dict(zip(registry["id"].to_pylist(), creation_dates(registry), strict=True))
    newest = labelled["ids"].map(lambda ids: max((dates.get(id, "") for id in ids), default=""))
    sizes = labelled["source"].value_counts()
    return labelled.assign(
        labelled_on=newest.groupby(labelled["source"]).transform("max"),
        complete=True,
        weight=np.minimum(1, sizes.median() / labelled["source"].map(sizes)),
        group=np.random.default_rng(seed).permutation(len(labelled)),
    )


def borrow_examples(
    examples: pa.Table, registry: pa.Table, seed: int
) -> tuple[pa.Table, pd.DataFrame]:
    """Split off examples that name a joint laboratory with a parent, which are otherwise few."""
    parents = dict(zip(registry["id"].to_pylist(), registry["parents"].to_pylist(), strict=True))

    def is_joint(ids: list[str]) -> bool:
        return any(len(parents.get(id, ())) > 1 and set(parents[id]) & set(ids) for id in ids)

    rows = examples.select(["text", "ids"]).to_pandas()
    rows = rows[rows["ids"].map(is_joint)].sample(frac=1, random_state=seed)
    rows = rows[rows.groupby(rows["ids"].map("|".join)).cumcount() < 3][:_BORROWED_STRINGS]
    rest = examples.take(np.setdiff1d(np.arange(len(examples)), rows.index))
    return rest, _lesser(rows, "joint laboratories").assign(complete=False)


def invented_strings(labelled: pd.DataFrame, inventor: StringGenerator, seed: int) -> pd.DataFrame:
    """Damaged copies of labelled strings, and strings made up from the registry."""
    copies = labelled.sample(min(_DAMAGED_STRINGS, len(labelled)), random_state=seed)
    damaged = copies.assign(
        text=copies["text"].map(inventor.damaged),
        weight=copies["weight"] * _LESSER_WEIGHT,
        source="damaged",
    )
    made_up = pd.DataFrame(inventor.strings(_MADE_UP_STRINGS), columns=["text", "ids"])
    return pd.concat([damaged, _lesser(made_up, MADE_UP)])


def _lesser(rows: pd.DataFrame, source: str) -> pd.DataFrame:
    return rows.assign(
        source=source,
        labelled_on="9999",
        complete=True,
        weight=_LESSER_WEIGHT,
        group=range(len(rows)),
    )
