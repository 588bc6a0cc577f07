"""Multinomial Naive Bayes over words, with sparse counts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from wildtext.baselines.settings import NaiveBayesSettings
from wildtext.baselines.tuning import tune
from wildtext.baselines.words import words
from wildtext.charbert.name_model import Manifest
from wildtext.charbert.probabilities import ProbabilityModel
from wildtext.common.training.examples import Examples, Validation


@dataclass
class NaiveBayes(ProbabilityModel):
    """scikit-learn's MultinomialNB holds a dense matrix of classes by words, which is too big."""

    kind = "naive_bayes"

    classes: list[str]
    class_sizes: list[int]
    vocabulary: dict[str, int]
    counts: sparse.csr_array  # words by classes
    smoothing: float = 1.0
    class_prior: bool = True

    @classmethod
    def fit(cls, examples: Examples, validation: Validation, settings: NaiveBayesSettings) -> Self:
        counter = CountVectorizer(analyzer=_content_words)
        bags = counter.fit_transform(examples.texts)
        rows = np.arange(len(examples))
        members = sparse.csr_array((np.ones(len(rows)), (rows, examples.labels)))
        vocabulary = {word: int(column) for word, column in counter.vocabulary_.items()}
        counts = sparse.csr_array(bags.T @ members)
        model = cls(examples.classes, examples.class_sizes.tolist(), vocabulary, counts)
        best = tune(
            cls.kind,
            settings.model_dump(),
            lambda **choice: replace(model, **choice).classify(validation.texts).labels,
            validation,
        )
        return replace(model, **best)

    @property
    def description(self) -> str:
        prior = "class" if self.class_prior else "uniform"
        return f"smoothing {self.smoothing:g}, {prior} prior"

    def logits(self, cleaned: Sequence[str]) -> NDArray[np.floating]:
        """log P(c) + sum over words of log((n_wc + a) / (n_c + a V)), less a constant."""
        bags = self._counter.transform(cleaned)
        totals = self.counts.sum(axis=0) + self.smoothing * len(self.vocabulary)
        logits = (bags @ self._evidence).toarray() - np.outer(bags.sum(axis=1), np.log(totals))
        return logits + np.log(self.class_sizes) if self.class_prior else logits

    def write_files(self, folder: Path) -> Manifest:
        names = [self.classes, self.class_sizes, self.vocabulary]
        (folder / "names.json").write_text(json.dumps(names), encoding="utf-8")
        sparse.save_npz(folder / "counts.npz", self.counts)
        return {"smoothing": self.smoothing, "class_prior": self.class_prior}

    @classmethod
    def read_files(cls, folder: Path, manifest: Manifest) -> Self:
        classes, sizes, vocabulary = json.loads((folder / "names.json").read_bytes())
        counts = sparse.load_npz(folder / "counts.npz")
        smoothing, class_prior = manifest["smoothing"], manifest["class_prior"]
        return cls(classes, sizes, vocabulary, counts, smoothing, class_prior)

    @cached_property
    def _counter(self) -> CountVectorizer:
        return CountVectorizer(analyzer=_content_words, vocabulary=self.vocabulary)

    @cached_property
    def _evidence(self) -> sparse.csr_array:
        # log(n + a) = log a + log(1 + n / a): all classes share the first; the second is sparse.
        return (self.counts / self.smoothing).log1p()


def _content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in ENGLISH_STOP_WORDS]
