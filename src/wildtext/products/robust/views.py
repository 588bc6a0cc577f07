"""Two unlike views of a title, which make different mistakes: its n-grams and its embedding."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from wildtext.common.errors import WildtextError
from wildtext.products.arrays import Floats
from wildtext.products.embeddings import Embed
from wildtext.products.features import Ngrams

DIMENSIONS = 128

# A constant feature, through which a model learns how common each class is.
_CONSTANT = 0.3


@dataclass(frozen=True)
class Views:
    ngrams: Ngrams
    # Embeddings onto their main axes. The last row is added afterwards, to centre them.
    projection: Floats | None

    @classmethod
    def fit(
        cls, texts: Sequence[str], embeddings: Floats | None
    ) -> tuple[Self, list[sparse.csr_matrix]]:
        # An n-gram of one title cannot speak for any other, so only a small set keeps those.
        ngrams, features = Ngrams.fit(texts, min_titles=2 if len(texts) > 50_000 else 1)
        if embeddings is None:
            return cls(ngrams, None), [features]
        projection = _main_axes(embeddings)
        return cls(ngrams, projection), [features, _project(embeddings, projection)]

    @property
    def sizes(self) -> list[int]:
        embedded = [] if self.projection is None else [self.projection.shape[1] + 1]
        return [len(self.ngrams.buckets), *embedded]

    def transform(self, texts: Sequence[str], embed: Embed | None) -> list[sparse.csr_matrix]:
        features = self.ngrams.transform(texts)
        if self.projection is None:
            return [features]
        embeddings = embed(texts) if embed else None
        if embeddings is None or embeddings.shape[1] != len(self.projection) - 1:
            raise WildtextError("the encoder is not the one that this model was trained with")
        return [features, _project(embeddings, self.projection)]


def _main_axes(embeddings: Floats) -> Floats:
    """Half-whitened principal axes, so that SGD does not spend itself on the first few."""
    sample = embeddings[:: 1 + len(embeddings) // 50_000].astype(np.float64)
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    variances, axes = variances[-DIMENSIONS:], axes[:, -DIMENSIONS:]
    axes = axes / (variances + 1e-4) ** 0.25
    return np.vstack([axes, -sample.mean(axis=0) @ axes]).astype(np.float32)


def _project(embeddings: Floats, projection: Floats) -> sparse.csr_matrix:
    dense = np.full((len(embeddings), projection.shape[1] + 1), _CONSTANT, dtype=np.float32)
    dense[:, :-1] = normalize(embeddings @ projection[:-1] + projection[-1], copy=False)
    columns = np.tile(np.arange(dense.shape[1], dtype=np.int32), len(dense))
    return sparse.csr_matrix((dense.ravel(), columns, np.arange(len(dense) + 1) * dense.shape[1]))
