"""The matcher as a model of the LoT-insts paper's three tasks, fitted on a corpus of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.evaluation.interface import Predictions
from wildtext.matcher.cluster.vectors import vectorize
from wildtext.matcher.cluster.verifier import same_institution
from wildtext.matcher.compiled.arrays import Floats
from wildtext.matcher.model import stored
from wildtext.matcher.rerank.ranking import rank
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.search.batches import in_parallel
from wildtext.matcher.train.learned import shortlists
from wildtext.matcher.train.reading import Row
from wildtext.matcher.train.training import train_parts
from wildtext.matcher.train.verifier import Comparison
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record


@dataclass(frozen=True)
class MatcherClassifier:
    parts: stored.Parts

    @classmethod
    def fit(
        cls, train: pa.Table, registry: pa.Table | None, settings: MatcherSettings, seed: int
    ) -> Self:
        """Learn from `train` (text, label) and, if given, the registry's records of its classes."""
        classes = pc.unique(train["label"]).sort()
        if registry is None:
            registry = registry_table(new_record(label, "") for label in classes.to_pylist())
            registry = registry.set_column(0, "id", classes)
        else:
            registry = registry.filter(pc.is_in(registry["id"], classes))
        rows = list(map(Row, train["text"].to_pylist(), train["label"].to_pylist()))
        return cls(train_parts(rows, registry, settings, seed))

    def predict(self, texts: Sequence[str]) -> Predictions:
        ids = [*self.parts.registry["id"].to_pylist(), ""]
        best = list(chain.from_iterable(in_parallel(self._best, texts)))
        return Predictions([ids[record] for record, _ in best], np.array([p for _, p in best]))

    def _best(self, texts: list[str]) -> list[tuple[int, float]]:
        ranking = rank(self.parts.index, self.parts.trees.reranker, texts)
        if self.parts.learned is None:
            found = ranking.candidates
            lists = shortlists(found.string, found.record, ranking.confidence, len(texts), False)
        else:
            lists = self.parts.learned.shortlists(texts, ranking)
        return [own[0] if own else (-1, 0.0) for own in lists]

    def distances(self, left: Sequence[str], right: Sequence[str]) -> Floats:
        if not len(left):
            return np.zeros(0, np.float32)
        parts, pairs = self.parts, np.arange(2 * len(left)).reshape(2, -1)
        if parts.learned is None:
            vectors = vectorize(parts.index, parts.trees.reranker, [*left, *right])
            return 1 - same_institution(parts.trees.verifier, vectors, *pairs)
        compared = Comparison.of(parts.learned.likeness, [*left, *right])
        return 1 - compared.chances(parts.learned.verifier, *pairs)

    def save(self, folder: Path) -> None:
        stored.save_parts(self.parts, folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(stored.load_parts(folder))
