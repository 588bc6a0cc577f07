"""What the cells of one data set share: its splits, classifiers and embeddings."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

from wildtext.products.arrays import Floats, Mask
from wildtext.products.catalogue.titles import words
from wildtext.products.data import Products, SplitName
from wildtext.products.study.cache import Arrays, Cache
from wildtext.products.study.classifiers.glove import read_glove
from wildtext.products.study.classifiers.interface import Classifier
from wildtext.products.study.classifiers.ngram import NgramClassifier
from wildtext.products.study.classifiers.settings import ClassifierSettings
from wildtext.products.study.methods.base import shared_base
from wildtext.products.study.title_vectors import TitleVectors, embed_cached


@dataclass
class Experiment:
    products: Products
    test_rows: Mapping[SplitName, Mask]
    classifiers: ClassifierSettings
    encoder: str | None
    cache: Cache
    glove: Path | None = None

    def split(self, split: SplitName) -> tuple[Products, Products]:
        """The training rows and the test rows."""
        test = self.test_rows[split]
        return self.products.take(~test), self.products.take(test)

    def classifier(self, name: str) -> Classifier:
        # Imported here so that a grid of n-gram cells never waits for torch.
        if name == "lstm_cnn":
            from wildtext.products.study.classifiers.lstm_cnn import LstmCnnClassifier

            return LstmCnnClassifier(self.classifiers.lstm_cnn, self._word_vectors)
        if name == "transformer":
            from wildtext.products.study.classifiers.transformer import TransformerClassifier

            return TransformerClassifier(self.classifiers.transformer)
        return NgramClassifier(self.classifiers.ngram) if name == "ngram" else resolve_name(name)()

    def base(self, split: SplitName, name: str, train: Products, seed: int) -> Arrays:
        test = self.split(split)[1]
        return self.cache.call(shared_base, self.classifier(name), train, test.titles, seed)

    def embeddings(self, split: SplitName) -> Floats | None:
        """Of the training titles as they are written, for similarity noise."""
        if not self.encoder:
            return None
        return embed_cached(self.products.titles, self.encoder, self.cache)[~self.test_rows[split]]

    @cached_property
    def title_vectors(self) -> TitleVectors | None:
        return TitleVectors.of(self.products, self.encoder, self.cache) if self.encoder else None

    @cached_property
    def _word_vectors(self) -> dict[str, Floats]:
        """GloVe for the test rows' words too, as a model that held the whole table would have."""
        if self.glove is None:
            return {}
        wanted = {word for title in self.products.titles for word in words(title)}
        return read_glove(self.glove, wanted)
