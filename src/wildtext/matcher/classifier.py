"""The matcher as a model of the LoT-insts paper's three tasks, fitted on a corpus of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.evaluation.interface import Predictions
from wildtext.matcher import stored
from wildtext.matcher.arrays import Floats, Indices, ranks
from wildtext.matcher.batches import in_parallel
from wildtext.matcher.building import build_parts
from wildtext.matcher.choose.chooser import fit_chooser
from wildtext.matcher.choose.shipped import Trees
from wildtext.matcher.index.build import build_index
from wildtext.matcher.ranking import make_lesson, rank
from wildtext.matcher.settings import MatcherSettings
from wildtext.matcher.verify.portraits import portray
from wildtext.matcher.verify.verifier import fit_verifier, same_institution
from wildtext.sources.registries import registry_table
from wildtext.sources.registries.shapes import new_record

_UNSEEN_CLASSES = 0.05


@dataclass(frozen=True)
class MatcherClassifier:
    parts: stored.Parts

    @classmethod
    def fit(
        cls, train: pa.Table, registry: pa.Table | None, settings: MatcherSettings, seed: int
    ) -> Self:
        """Learn from `train` (text, label) and, if given, the registry's records of its classes.

        The trees learn from strings, and whole classes, that a trial index leaves out.
        """
        classes = pc.unique(train["label"]).sort()
        if registry is None:
            registry = registry_table(new_record(label, "") for label in classes.to_pylist())
            registry = registry.set_column(0, "id", classes)
        else:
            registry = registry.filter(pc.is_in(registry["id"], classes))
        label = pc.index_in(train["label"], registry["id"].combine_chunks()).to_numpy()
        trees = _fit_trees(train["text"], label, registry, settings, seed)
        ids = pa.ListArray.from_arrays(np.arange(len(train) + 1), train["label"].combine_chunks())
        return cls(build_parts(registry, pa.table({"text": train["text"], "ids": ids}), trees))

    def predict(self, texts: Sequence[str]) -> Predictions:
        ids = [*self.parts.registry["id"].to_pylist(), ""]
        labels: list[str] = []
        confidence = [np.zeros(0, np.float32)]
        for ranking in in_parallel(
            partial(rank, self.parts.index, self.parts.trees.chooser), texts
        ):
            best = ranking.best()
            labels += [ids[record] for record in np.append(ranking.candidates.record, -1)[best]]
            confidence.append(np.append(ranking.confidence, np.float32(0))[best])
        return Predictions(labels, np.concatenate(confidence))

    def distances(self, left: Sequence[str], right: Sequence[str]) -> Floats:
        if not len(left):
            return np.zeros(0, np.float32)
        portraits = portray(self.parts.index, self.parts.trees.chooser, [*left, *right])
        pair = np.arange(len(left))
        return 1 - same_institution(self.parts.trees.verifier, portraits, pair, pair + len(left))

    def save(self, folder: Path) -> None:
        stored.save_parts(self.parts, folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(stored.load_parts(folder))


def _fit_trees(
    texts: pa.ChunkedArray, label: Indices, registry: pa.Table, settings: MatcherSettings, seed: int
) -> Trees:
    random = np.random.default_rng(seed)
    seen = random.permutation(len(registry)) >= _UNSEEN_CLASSES * len(registry)
    number = np.where(seen, np.cumsum(seen) - 1, -1)[label]
    place, size = ranks(label, random.random(len(label))), np.bincount(label)[label]
    # As in the paper's test set, every class that can spare a string gives at least one.
    asked = np.flatnonzero((place < np.ceil(0.05 * size)) & ((size > 1) | (number < 0)))
    asked = random.permutation(asked)[: settings.held_out_strings]
    kept = np.setdiff1d(np.flatnonzero(number >= 0), asked)
    pairs = pd.DataFrame({"text": texts.take(kept).to_pandas(), "record": number[kept]})
    index = build_index(registry.filter(seen), pairs)

    lesson = make_lesson(
        index,
        texts.take(asked).to_pylist(),
        [{record} for record in number[asked].tolist()],
        np.ones(len(asked), np.float32),
        np.arange(len(asked)),
    )
    chooser = fit_chooser([lesson], settings, seed)
    unseen = np.flatnonzero((number < 0) & (place < 20))[: settings.held_out_strings]
    portraits = portray(index, chooser, texts.take(unseen).to_pylist())
    return Trees(chooser, fit_verifier(portraits, label[unseen], settings.verifier_trees, seed))
