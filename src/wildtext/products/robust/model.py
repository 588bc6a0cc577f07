"""A trained `robust` model: a linear model for each view of a title, and their sum."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from scipy import sparse
from scipy.special import softmax

from wildtext.products.arrays import Floats
from wildtext.products.embeddings import Embed
from wildtext.products.features import Ngrams
from wildtext.products.robust.linear import Linear
from wildtext.products.robust.shortlist import Beliefs, shortlist
from wildtext.products.robust.views import Views

_BLOCK = 20_000


@dataclass(frozen=True)
class RobustModel:
    views: Views
    profiles: sparse.csr_matrix
    linears: list[Linear]
    bias: Floats

    def predict(self, titles: Sequence[str], embed: Embed | None) -> Beliefs:
        blocks = [
            self._predict(titles[start : start + _BLOCK], embed)
            for start in range(0, len(titles), _BLOCK)
        ] or [self._predict([""], embed).take(np.arange(0))]
        return Beliefs(
            np.concatenate([block.classes for block in blocks]),
            np.concatenate([block.probabilities for block in blocks]),
        )

    def _predict(self, titles: Sequence[str], embed: Embed | None) -> Beliefs:
        features = self.views.transform(titles, embed)
        candidates = shortlist(features[0], self.profiles)
        folds = np.zeros(len(titles), dtype=np.int64)
        scores = [
            linear.scores(view, candidates, folds)
            for linear, view in zip(self.linears, features, strict=True)
        ]
        return Beliefs(candidates, softmax(sum(scores) + self.bias[candidates], axis=1))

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
        for view, linear in enumerate(self.linears):
            arrays |= {f"offsets_{view}": linear.offsets, f"weights_{view}": linear.weights}
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, path)

    @classmethod
    def load(cls, path: Path, classes: int) -> Self:
        """Raises ValueError or KeyError unless the arrays fit each other."""
        try:
            arrays = load_file(path)
        except SafetensorError as error:
            raise ValueError(str(error)) from error
        views = Views(Ngrams(arrays["buckets"], arrays["idf"]), arrays.get("projection"))
        parts = arrays["profile_values"], arrays["profile_classes"], arrays["profile_starts"]
        profiles = sparse.csr_matrix(parts, shape=(views.sizes[0], classes))
        profiles.check_format(full_check=True)
        linears = []
        for view, size in enumerate(views.sizes):
            offsets, weights = arrays[f"offsets_{view}"], arrays[f"weights_{view}"]
            # The compiled loops check no bounds.
            fits = offsets.shape == (size,) and offsets.dtype.kind == "i" and offsets.min() >= 0
            if not fits or weights.shape[1:] != (1,) or offsets.max() > len(weights) - classes:
                raise ValueError("the weights do not fit the features")
            linears.append(Linear(offsets, weights))
        return cls(views, profiles, linears, arrays["bias"].reshape(classes))
