"""A trained `robust` model: a linear model for each view of a product, and their sum."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from scipy import sparse
from scipy.special import softmax

from wildtext.common.label_issues import ClassProbabilities
from wildtext.products.arrays import Floats
from wildtext.products.embeddings import Embed
from wildtext.products.features import Ngrams
from wildtext.products.robust.details import Details, DetailWords
from wildtext.products.robust.linear import Linear
from wildtext.products.robust.shortlist import shortlist
from wildtext.products.robust.views import Features, Views

BLOCK = 20_000


@dataclass(frozen=True)
class RobustModel:
    views: Views
    profiles: sparse.csr_matrix
    linears: dict[str, Linear]
    bias: Floats

    def predict(
        self, titles: Sequence[str], embed: Embed | None, details: Sequence[Details] | None = None
    ) -> ClassProbabilities:
        if not len(titles):
            return self.predict([""], embed).take(np.arange(0))
        details = details or [Details()] * len(titles)
        blocks = [slice(start, start + BLOCK) for start in range(0, len(titles), BLOCK)]
        found = [self.score(self.views.transform(titles[at], details[at], embed)) for at in blocks]
        return ClassProbabilities(
            np.concatenate([block.classes for block in found]),
            np.concatenate([block.probabilities for block in found]),
        )

    def score(self, features: Features) -> ClassProbabilities:
        candidates = shortlist(features["ngrams"], self.profiles)
        folds = np.zeros(len(candidates), dtype=np.int64)
        scores = sum(
            linear.scores(features[view], candidates, folds)
            for view, linear in self.linears.items()
        )
        return ClassProbabilities(candidates, softmax(scores + self.bias[candidates], axis=1))

    def save(self, path: Path) -> None:
        arrays = {
            "buckets": self.views.ngrams.buckets,
            "idf": self.views.ngrams.idf,
            "profile_values": self.profiles.data,
            "profile_classes": self.profiles.indices,
            "profile_starts": self.profiles.indptr,
            "bias": self.bias,
        }
        if self.views.projection is not None:
            arrays["projection"] = self.views.projection
        if words := self.views.detail_words:
            arrays |= {"detail_buckets": words.buckets, "detail_idf": words.idf}
        for view, linear in enumerate(self.linears.values()):
            arrays |= {f"offsets_{view}": linear.offsets, f"weights_{view}": linear.weights}
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, path)

    @classmethod
    def load(cls, path: Path, classes: int) -> Self:
        """Raises ValueError or KeyError unless the arrays fit each other."""
        try:
            arrays = load_file(path)
        except SafetensorError as error:
            raise ValueError(str(error)) from error
        words = None
        if "detail_buckets" in arrays:
            words = DetailWords(arrays["detail_buckets"], arrays["detail_idf"])
        views = Views(Ngrams(arrays["buckets"], arrays["idf"]), arrays.get("projection"), words)
        parts = arrays["profile_values"], arrays["profile_classes"], arrays["profile_starts"]
        profiles = sparse.csr_matrix(parts, shape=(views.sizes["ngrams"], classes))
        profiles.check_format(full_check=True)
        linears = {}
        for place, (view, size) in enumerate(views.sizes.items()):
            offsets, weights = arrays[f"offsets_{place}"], arrays[f"weights_{place}"]
            # The compiled loops check no bounds.
            fits = offsets.shape == (size,) and offsets.dtype.kind == "i" and offsets.min() >= 0
            if not fits or weights.shape[1:] != (1,) or offsets.max() > len(weights) - classes:
                raise ValueError("the weights do not fit the features")
            linears[view] = Linear(offsets, weights)
        return cls(views, profiles, linears, arrays["bias"].reshape(classes))
