"""Unlike views of a product, which make different mistakes: n-grams, embedding and details."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from wildtext.common.errors import WildtextError
from wildtext.products.arrays import Floats
from wildtext.products.embeddings import Embed
from wildtext.products.features import BUCKETS, Ngrams
from wildtext.products.robust.details import Details, DetailWords

DIMENSIONS = 128

# A constant feature, through which a model learns how common each class is.
_CONSTANT = 0.3
# So many titles show most spellings of a word. Character n-grams would be five times the work.
_ENOUGH_FOR_WORDS = 150_000

# Products by features, for each view that a model has: "ngrams", "embedding", "details".
Features = dict[str, sparse.csr_matrix]


@dataclass(frozen=True)
class Views:
    ngrams: Ngrams
    # Embeddings onto their main axes. The last row is added afterwards, to centre them.
    projection: Floats | None
    detail_words: DetailWords | None

    @classmethod
    def fit(
        cls, texts: Sequence[str], details: Sequence[Details], embed: Embed | None
    ) -> tuple[Self, Features]:
        # An n-gram of one title cannot speak for any other, so only a small set keeps those.
        ngrams, matrix = Ngrams.fit(texts, min_titles=2 if len(texts) > 50_000 else 1)
        if len(texts) > _ENOUGH_FOR_WORDS:
            count = np.searchsorted(ngrams.buckets, BUCKETS)
            ngrams = Ngrams(ngrams.buckets[:count], ngrams.idf[:count])
            matrix = normalize(matrix[:, :count], copy=False)
        features, projection, detail_words = {"ngrams": matrix}, None, None
        if embed:
            embeddings = embed(texts)
            projection = _main_axes(embeddings)
            features["embedding"] = _project(embeddings, projection)
        if any(one != Details() for one in details) and (fitted := DetailWords.fit(details)):
            detail_words, features["details"] = fitted
        return cls(ngrams, projection, detail_words), features

    @property
    def sizes(self) -> dict[str, int]:
        sizes = {"ngrams": len(self.ngrams.buckets)}
        if self.projection is not None:
            sizes["embedding"] = self.projection.shape[1] + 1
        if self.detail_words:
            sizes["details"] = len(self.detail_words.buckets)
        return sizes

    def transform(
        self, texts: Sequence[str], details: Sequence[Details], embed: Embed | None
    ) -> Features:
        features = {"ngrams": self.ngrams.transform(texts)}
        if self.projection is not None:
            embeddings = embed(texts) if embed else None
            if embeddings is None or embeddings.shape[1] != len(self.projection) - 1:
                raise WildtextError("the encoder is not the one that this model was trained with")
            features["embedding"] = _project(embeddings, self.projection)
        if self.detail_words:
            features["details"] = self.detail_words.transform(details)
        return features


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
