"""TF-IDF over a title's words, word pairs and the character n-grams inside its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from wildtext.products.arrays import Floats, Integers
from wildtext.products.catalogue.titles import distinct, words

# Stored models depend on these two: change them only with the format version.
BUCKETS = 2**22
CHARACTER_SIZES = (3, 4, 5)

_BLOCK = 20_000
_HASHER = FeatureHasher(BUCKETS, input_type="string", alternate_sign=False, dtype=np.float32)


@dataclass(frozen=True)
class Ngrams:
    """The hash buckets seen in training and their weights: words first, then characters."""

    buckets: Integers
    idf: Floats

    @classmethod
    def fit(cls, titles: Sequence[str], min_titles: int = 1) -> tuple[Self, sparse.csr_matrix]:
        """Learn the n-grams that `min_titles` titles share, and give the titles' features."""
        blocks = _hash_in_blocks(titles)
        counts = sum(np.bincount(block.indices, minlength=2 * BUCKETS) for block in blocks)
        buckets = np.flatnonzero(np.asarray(counts) >= min_titles)
        idf = 1 + np.log((1 + len(titles)) / (1 + np.asarray(counts)[buckets]))
        ngrams = cls(buckets, idf.astype(np.float32))
        return ngrams, ngrams._weigh(blocks)

    def transform(self, titles: Sequence[str]) -> sparse.csr_matrix:
        return self._weigh(_hash_in_blocks(titles))

    def _weigh(self, blocks: list[sparse.csr_matrix]) -> sparse.csr_matrix:
        """Rows of length 1, shared equally between words and characters."""
        first_character = np.searchsorted(self.buckets, BUCKETS)
        weighed = []
        while blocks:
            known = blocks.pop(0)[:, self.buckets]
            known.data = self.idf[known.indices]
            halves = known[:, :first_character], known[:, first_character:]
            weighed.append(_unit(sparse.hstack([_unit(half) for half in halves], format="csr")))
        return sparse.vstack(weighed, format="csr")


def _unit(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    return normalize(matrix, copy=False) if matrix.nnz else matrix


def _hash_in_blocks(titles: Sequence[str]) -> list[sparse.csr_matrix]:
    return [_hash(titles[start : start + _BLOCK]) for start in range(0, len(titles), _BLOCK)]


def _hash(titles: Sequence[str]) -> sparse.csr_matrix:
    split = [words(title) or [""] for title in titles]
    by_word = _HASHER.transform([*title, *map(" ".join, pairwise(title))] for title in split)
    # Each distinct word is cut into n-grams once, however many titles hold it.
    vocabulary, places = distinct([word for title in split for word in title])
    starts = np.cumsum([0, *map(len, split)])
    holds = sparse.csr_matrix((np.ones(len(places), dtype=np.float32), places, starts))
    by_character = holds @ _HASHER.transform(map(_character_ngrams, vocabulary))
    return sparse.hstack([by_word, by_character], format="csr")


def _character_ngrams(word: str) -> list[str]:
    padded = f" {word} "
    return [
        padded[start : start + size]
        for size in CHARACTER_SIZES
        for start in range(len(padded) - size + 1)
    ]
