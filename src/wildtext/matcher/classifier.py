"""The matcher as a model of the LoT-insts paper's three tasks, fitted on a corpus of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.evaluation.interface import Predictions
from wildtext.matcher.choose.chooser import fit_chooser
from wildtext.matcher.choose.ranking import rank
from wildtext.matcher.choose.settings import MatcherSettings
from wildtext.matcher.choose.shipped import Trees
from wildtext.matcher.cluster.vectors import vectorize
from wildtext.matcher.cluster.verifier import fit_verifier, same_institution
from wildtext.matcher.compiled.arrays import Floats
from wildtext.matcher.model import stored
from wildtext.matcher.model.building import build_parts
from wildtext.matcher.retrain.trials import hold_trial
from wildtext.matcher.search.batches import in_parallel
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record


@dataclass(frozen=True)
class MatcherClassifier:
    parts: stored.Parts

    @classmethod
    def fit(
        cls, train: pa.Table, registry: pa.Table | None, settings: MatcherSettings, seed: int
    ) -> Self:
        """Learn from `train` (text, label) and, if given, the registry's records of its classes.

        The trees learn from strings, and whole classes, that trial indexes leave out.
        """
        classes = pc.unique(train["label"]).sort()
        if registry is None:
            registry = registry_table(new_record(label, "") for label in classes.to_pylist())
            registry = registry.set_column(0, "id", classes)
        else:
            registry = registry.filter(pc.is_in(registry["id"], classes))
        trees = _fit_trees(train, registry, settings, seed)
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
        portraits = vectorize(self.parts.index, self.parts.trees.chooser, [*left, *right])
        pair = np.arange(len(left))
        return 1 - same_institution(self.parts.trees.verifier, portraits, pair, pair + len(left))

    def save(self, folder: Path) -> None:
        stored.save_parts(self.parts, folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(stored.load_parts(folder))


def _fit_trees(train: pa.Table, registry: pa.Table, settings: MatcherSettings, seed: int) -> Trees:
    random = np.random.default_rng(seed)
    new_trial = partial(hold_trial, train, registry, settings.held_out_strings, random)
    chooser = fit_chooser([new_trial().lesson() for _ in range(settings.trials)], settings, seed)
    # A trial of its own shows the verifier the chooser as fallible as it is on new strings.
    trial = new_trial()
    strangers = np.flatnonzero(trial.records < 0)
    portraits = vectorize(trial.index, chooser, [trial.texts[row] for row in strangers])
    verifier = fit_verifier(portraits, trial.classes[strangers], settings.verifier_trees, seed)
    return Trees(chooser, verifier)
