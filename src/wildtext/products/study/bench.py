"""What the cells of one data set share: classifiers, embeddings, splits and noisy labels."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wildtext.products.arrays import Floats, Integers, one_hot
from wildtext.products.data import Products, SplitName, choose_test_rows
from wildtext.products.embeddings import embed
from wildtext.products.study.classifiers.interface import Classifier
from wildtext.products.study.classifiers.ngram import NgramClassifier
from wildtext.products.study.classifiers.settings import ClassifierName
from wildtext.products.study.methods.seal import EpochAverage
from wildtext.products.study.noise.last_epoch import LastEpochNoise
from wildtext.products.study.noise.rivals import Rivals, likeliest_rivals
from wildtext.products.study.noise.similarity import draw_rivals, max_similarities
from wildtext.products.study.settings import NoiseName, StudySettings
from wildtext.products.study.store import Arrays, Store
from wildtext.products.titles import category_text


@dataclass
class Bench:
    products: Products
    settings: StudySettings
    store: Store
    glove: Path | None = None
    _splits: dict[str, tuple[Products, Products]] = field(default_factory=dict, init=False)

    def split(self, split: SplitName) -> tuple[Products, Products]:
        """The training rows and the test rows."""
        if split not in self._splits:
            settings = self.settings
            test = choose_test_rows(self.products, split, settings.test_share, settings.split_seed)
            self._splits[split] = self.products.take(~test), self.products.take(test)
        return self._splits[split]

    def classifier(self, name: ClassifierName) -> Classifier:
        # Imported here so that a grid of n-gram cells never waits for torch.
        settings = self.settings.classifiers
        if name == "lstm_cnn":
            from wildtext.products.study.classifiers.lstm_cnn import LstmCnnClassifier

            return LstmCnnClassifier(settings.lstm_cnn, self.glove)
        if name == "transformer":
            from wildtext.products.study.classifiers.transformer import TransformerClassifier

            return TransformerClassifier(settings.transformer)
        return NgramClassifier(settings.ngram)

    def classifier_identity(self, name: ClassifierName) -> Any:
        glove = self.glove if name == "lstm_cnn" else None
        vectors = (glove.name, glove.stat().st_size, glove.stat().st_mtime) if glove else None
        return name, getattr(self.settings.classifiers, name), vectors

    def embed(self, texts: Sequence[str]) -> Floats:
        """The stored embeddings of this data set's titles or category names."""
        places, vectors = self._embeddings
        return vectors[[places[text] for text in texts]]

    @cached_property
    def _embeddings(self) -> tuple[dict[str, int], Floats]:
        encoder = self.settings.encoder
        assert encoder is not None
        texts = sorted({*self.products.titles, *map(category_text, self.products.categories)})
        stored = self.store.find_or_make(
            "embeddings", (texts, encoder), lambda: {"vectors": embed(texts, encoder)}
        )
        return {text: place for place, text in enumerate(texts)}, stored["vectors"]

    def noisy_labels(self, split: SplitName, noise: NoiseName, rate: float, seed: int) -> Integers:
        """The training rows' labels after the noise."""
        true = self.split(split)[0].labels
        if noise == "none":
            return true
        drawn = self._draw_noise(split, noise, seed)
        groups = true if self.settings.noise.each_class else np.zeros_like(true)
        noisy = true.copy()
        for group in np.unique(groups):
            rows = groups == group
            part = type(drawn)(**{name: array[rows] for name, array in vars(drawn).items()})
            noisy[rows] = part.corrupt(true[rows], rate)
        return noisy

    def noise_identity(self, noise: NoiseName) -> Any:
        settings = self.settings.noise
        if noise == "none":
            return noise
        if noise == "similarity":
            return noise, settings.each_class, self.settings.encoder
        return noise, settings, self.classifier_identity(settings.classifier)

    def _draw_noise(self, split: SplitName, noise: NoiseName, seed: int) -> LastEpochNoise | Rivals:
        train, _ = self.split(split)
        if noise == "similarity":
            return draw_rivals(self._max_similarities(train), train.labels, seed)
        # Every seed draws on the same few models, which cost far more than any cell.
        name, models = self.settings.noise.classifier, self.settings.noise.models
        if noise == "multi_model":
            lasts = [self.clean_model(split, name, number)["last"] for number in range(models)]
            return likeliest_rivals(np.mean(lasts, axis=0), train.labels)
        model = self.clean_model(split, name, seed % models)
        if noise == "multi_epoch":
            return likeliest_rivals(model["mean"], train.labels)
        return LastEpochNoise.draw(model["last"], seed)

    def _max_similarities(self, train: Products) -> Floats:
        def make() -> Arrays:
            embeddings = self.embed(train.titles) if self.settings.encoder else None
            return {"maxima": max_similarities(train, embeddings)}

        identity = train.fingerprint, self.settings.encoder
        return self.store.find_or_make("similarities", identity, make)["maxima"]

    def clean_model(self, split: SplitName, name: ClassifierName, seed: int) -> Arrays:
        """Base on clean labels: its last and mean predictions on its own rows, and its test."""
        train, test = self.split(split)

        def make() -> Arrays:
            classifier = self.classifier(name)
            supervisor = EpochAverage(one_hot(train.labels, train.classes))
            started = time.perf_counter()
            model = classifier.train(train.titles, supervisor, seed)
            return {
                "test": model(test.titles).argmax(axis=1),
                "seconds": np.array(time.perf_counter() - started),
                "last": model(train.titles),
                "mean": supervisor.average,
            }

        identity = train.fingerprint, test.fingerprint, seed, self.classifier_identity(name)
        return self.store.find_or_make("clean_models", identity, make)
