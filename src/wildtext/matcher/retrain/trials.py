"""An index of most of a corpus, and strings to try it on: some of classes that it lacks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.matcher.choose.chooser import LabelledCandidates
from wildtext.matcher.choose.ranking import label_candidates
from wildtext.matcher.compiled.arrays import Indices, ranks
from wildtext.matcher.index.build import build_index
from wildtext.matcher.index.schema import Index

_UNSEEN_CLASSES = 0.06
_ASKED_SHARE = 0.03
_MOST_OF_AN_UNSEEN_CLASS = 40


@dataclass(frozen=True)
class Trial:
    index: Index
    texts: list[str]
    classes: Indices
    records: Indices  # in the index; -1 for a class that it lacks

    def lesson(self) -> LabelledCandidates:
        named = [{record} for record in self.records.tolist()]
        return label_candidates(
            self.index, self.texts, named, np.ones(len(named), "f4"), self.classes
        )


def hold_trial(
    train: pa.Table, registry: pa.Table, most_strings: int, random: np.random.Generator
) -> Trial:
    """`train` has the columns `text` and `label`, and `registry` a record for each label."""
    label = pc.index_in(train["label"], registry["id"].combine_chunks()).to_numpy()
    seen = random.permutation(len(registry)) >= _UNSEEN_CLASSES * len(registry)
    record = np.where(seen, np.cumsum(seen) - 1, -1)[label]
    place, size = ranks(label, random.random(len(label))), np.bincount(label)[label]
    # As in the paper's test set, every class that can spare a string gives at least one.
    spared = (place < np.ceil(_ASKED_SHARE * size)) & (size > 1)
    asked = np.flatnonzero(np.where(record < 0, place < _MOST_OF_AN_UNSEEN_CLASS, spared))
    asked = random.permutation(asked)[:most_strings]
    kept = np.setdiff1d(np.flatnonzero(record >= 0), asked)
    pairs = pd.DataFrame({"text": train["text"].take(kept).to_pandas(), "record": record[kept]})
    index = build_index(registry.filter(seen), pairs)
    return Trial(index, train["text"].take(asked).to_pylist(), label[asked], record[asked])
