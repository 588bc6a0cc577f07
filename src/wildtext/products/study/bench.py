"""What the cells of one data set share: classifiers, embeddings, splits and noisy labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wildtext.products.arrays import Floats, Integers, one_hot
from wildtext.products.classifiers.interface import Classifier
from wildtext.products.classifiers.ngram import NgramClassifier
from wildtext.products.classifiers.settings import ClassifierName
from wildtext.products.data import Products, SplitName, choose_test_rows
from wildtext.products.embeddings import embed
from wildtext.products.methods.seal import EpochAverage
from wildtext.products.noise.last_epoch import LastEpochNoise
from wildtext.products.noise.rivals import Rivals, likeliest_rivals
from wildtext.products.noise.similarity import draw_rivals, max_similarities
from wildtext.products.study.settings import NoiseName, StudySettings
from wildtext.products.study.store import Arrays, Store
from wildtext.products.titles import category_text


@dataclass
class Bench:
    products: Products
    settings: StudySettings
    store: Store
    glove: Path | None = None

    def split(self, split: SplitName, seed: int) -> tuple[Products, Products]:
        """The training rows and the test rows."""
        test = choose_test_rows(self.products, split, self.settings.test_share, seed)
        return self.products.take(~test), self.products.take(test)

    def classifier(self, name: ClassifierName) -> Classifier:
        # Imported here so that a grid of n-gram cells never waits for torch.
        settings = self.settings.classifiers
        if name == "lstm_cnn":
            from wildtext.products.classifiers.lstm_cnn import LstmCnnClassifier

            return LstmCnnClassifier(settings.lstm_cnn, self.glove)
        if name == "transformer":
            from wildtext.products.classifiers.transformer import TransformerClassifier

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

    def noisy_labels(self, train: Products, noise: NoiseName, rate: float, seed: int) -> Integers:
        if noise == "none":
            return train.labels
        identity = train.fingerprint, seed, self.noise_identity(noise)
        stored = self.store.find_or_make(
            "noise", identity, lambda: vars(self._draw_noise(train, noise, seed))
        )
        generator: Any = LastEpochNoise if noise == "last_epoch" else Rivals
        groups = train.labels if self.settings.noise.each_class else np.zeros_like(train.labels)
        noisy = train.labels.copy()
        for group in np.unique(groups):
            rows = groups == group
            part = generator(**{name: array[rows] for name, array in stored.items()})
            noisy[rows] = part.corrupt(train.labels[rows], rate)
        return noisy

    def noise_identity(self, noise: NoiseName) -> Any:
        if noise == "none":
            return noise
        if noise == "similarity":
            return noise, self.settings.encoder
        models = self.settings.noise.models if noise == "multi_model" else 1
        return noise, models, self.classifier_identity(self.settings.noise.classifier)

    def _draw_noise(self, train: Products, noise: NoiseName, seed: int) -> LastEpochNoise | Rivals:
        if noise == "similarity":
            embeddings = self.embed(train.titles) if self.settings.encoder else None
            return draw_rivals(max_similarities(train, embeddings), train.labels, seed)
        if noise == "last_epoch":
            return LastEpochNoise.draw(self.clean_model(train, seed, 0)["last"], seed)
        if noise == "multi_epoch":
            return likeliest_rivals(self.clean_model(train, seed, 0)["mean"], train.labels)
        models = range(self.settings.noise.models)
        mean = np.mean([self.clean_model(train, seed, number)["last"] for number in models], axis=0)
        return likeliest_rivals(mean, train.labels)

    def clean_model(self, train: Products, seed: int, number: int) -> Arrays:
        """What a model trained on clean labels says of its own rows: at last, and on average."""
        name = self.settings.noise.classifier
        # A seed of its own, so that no cell starts from the weights that made its noise.
        model_seed = int(np.random.default_rng([seed, number]).integers(2**31))

        def make() -> Arrays:
            supervisor = EpochAverage(one_hot(train.labels, train.classes))
            model = self.classifier(name).train(train.titles, supervisor, model_seed)
            return {"last": model(train.titles), "mean": supervisor.average}

        identity = train.fingerprint, model_seed, self.classifier_identity(name)
        return self.store.find_or_make("clean_models", identity, make)
