"""sCool (Jacob et al., 2014): three searches, then the kept hit nearest by edit ratio."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from rapidfuzz import fuzz

from wildtext.baselines.search import Hits, SearchIndex
from wildtext.baselines.settings import ScoolSettings
from wildtext.baselines.tuning import tune
from wildtext.charbert.name_model import Manifest, NameModel
from wildtext.common.progress import progress
from wildtext.common.training.examples import Examples, Validation
from wildtext.evaluation.interface import Predictions

TUNED = ("all_words_weight", "fuzzy_weight", "threshold")


def keep_best(searches: Sequence[Hits], weights: Sequence[float], threshold: float) -> list[int]:
    """The rows whose best weighted score is at least `threshold` times the highest."""
    scores: Hits = {}
    for hits, weight in zip(searches, weights, strict=True):
        for row, score in hits.items():
            scores[row] = max(scores.get(row, 0.0), weight * score)
    floor = threshold * max(scores.values(), default=0.0)
    return [row for row, score in scores.items() if score >= floor]


@dataclass
class Scool(NameModel):
    kind = "scool"

    index: SearchIndex
    hits: int
    all_words_weight: float = 1.0
    fuzzy_weight: float = 1.0
    threshold: float = 0.9

    @classmethod
    def fit(cls, examples: Examples, validation: Validation, settings: ScoolSettings) -> Self:
        model = cls(SearchIndex(examples), settings.hits)
        found = [(text, model._search(text)) for text in progress(validation.texts, "Searching")]

        def answers(**choice: float) -> list[str]:
            tried = replace(model, **choice)  # type: ignore[arg-type]
            return [tried._answer(text, searches)[0] for text, searches in found]

        grid = {name: getattr(settings, name) for name in TUNED}
        return replace(model, **tune(cls.kind, grid, answers, validation))

    @property
    def description(self) -> str:
        return f"tantivy, threshold {self.threshold:g}"

    def classify(self, cleaned: Sequence[str]) -> Predictions:
        """The answer's confidence is its edit ratio."""
        texts = progress(cleaned, "Searching")
        answers = [self._answer(text, self._search(text)) for text in texts]
        return Predictions([label for label, _ in answers], np.array([r for _, r in answers]))

    def write_files(self, folder: Path) -> Manifest:
        self.index.save(folder)
        return {"settings": {name: getattr(self, name) for name in ("hits", *TUNED)}}

    @classmethod
    def read_files(cls, folder: Path, manifest: Manifest) -> Self:
        return cls(SearchIndex.load(folder), **manifest["settings"])

    def _search(self, text: str) -> list[Hits]:
        searches = [self.index.all_words, self.index.fuzzy, self.index.any_word]
        return [search(text, self.hits) for search in searches]

    def _answer(self, text: str, searches: Sequence[Hits]) -> tuple[str, float]:
        kept = keep_best(searches, [self.all_words_weight, self.fuzzy_weight, 1.0], self.threshold)
        if not kept:
            return "", 0.0
        ratios = [fuzz.ratio(text, self.index.examples.texts[row]) for row in kept]
        return self.index.label(kept[ratios.index(max(ratios))]), max(ratios) / 100
