"""The matcher as a model of the LoT-insts paper's three tasks, fitted on a corpus of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.common.columns import as_texts
from wildtext.evaluation.interface import Predictions
from wildtext.matcher.cluster.pairs import PairComparison
from wildtext.matcher.compiled.arrays import Floats, factorize
from wildtext.matcher.loading import load_artifacts
from wildtext.matcher.model.stored import Artifacts, save_artifacts
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.text.tokens import MAX_CHARACTERS
from wildtext.matcher.train.reading import Row
from wildtext.matcher.train.training import train_artifacts
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record


@dataclass(frozen=True)
class MatcherClassifier:
    artifacts: Artifacts

    @classmethod
    def fit(
        cls, train: pa.Table, registry: pa.Table | None, settings: MatcherSettings, seed: int
    ) -> Self:
        """Learn from `train` (text, label) and, if given, the registry's records of its classes."""
        classes = pc.unique(train["label"]).sort()
        if registry is None:
            registry = registry_table(new_record(label, "") for label in classes.to_pylist())
        else:
            registry = registry.filter(pc.is_in(registry["id"], classes))
        rows = list(map(Row, train["text"].to_pylist(), train["label"].to_pylist()))
        return cls(train_artifacts(rows, registry, settings, seed))

    def predict(self, texts: Sequence[str]) -> Predictions:
        ids = [*self.artifacts.registry["id"].to_pylist(), ""]
        strings = [text[:MAX_CHARACTERS] for text in as_texts(texts)]
        shortlists = zip(strings, self.artifacts.ranker.shortlists(strings), strict=True)
        best = [own[0] if own and text.strip() else (-1, 0.0) for text, own in shortlists]
        return Predictions([ids[record] for record, _ in best], np.array([p for _, p in best]))

    def distances(self, left: Sequence[str], right: Sequence[str]) -> Floats:
        strings, numbers = factorize([*as_texts(left), *as_texts(right)])
        if not strings:
            return np.zeros(0, np.float32)
        return 1 - PairComparison(strings).chances(
            self.artifacts.ranker.trees.pairs, *numbers.reshape(2, -1)
        )

    def save(self, folder: Path) -> None:
        save_artifacts(self.artifacts, folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_artifacts(folder))
