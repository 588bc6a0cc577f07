"""What a catalogue says of a product beside its title: its brand, tags and description."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from wildtext.products.arrays import Floats, Integers
from wildtext.products.catalogue.titles import words

# Stored models depend on these.
_BUCKETS = 2**20
_MOST_WORDS = 60
_BRAND_WEIGHT = 0.6

_MOST_CHARACTERS = 20_000
_MARKUP = re.compile(r"<(style|script)\b.*?(?:</\1>|$)|<[^<>]*>|\\n", re.DOTALL | re.IGNORECASE)
_HASHER = FeatureHasher(_BUCKETS, input_type="string", alternate_sign=False, dtype=np.float32)


@dataclass(frozen=True, slots=True)
class Details:
    brand: str = ""
    texts: tuple[str, ...] = ()

    @property
    def maker(self) -> str:
        """The brand, however it is typed."""
        return " ".join(words(self.brand)) if self.brand else ""

    def words(self) -> list[str]:
        plain = (_MARKUP.sub(" ", text[:_MOST_CHARACTERS]).strip() for text in self.texts)
        return [word for text in plain for word in words(html.unescape(text))[:_MOST_WORDS]]


@dataclass(frozen=True)
class DetailWords:
    """TF-IDF over the words of the details, and one feature for the brand."""

    buckets: Integers
    idf: Floats

    @classmethod
    def fit(cls, details: Sequence[Details]) -> tuple[Self, sparse.csr_matrix] | None:
        """None unless two products have anything in common."""
        hashed = _hash(details)
        counts = np.bincount(hashed.indices, minlength=2 * _BUCKETS)
        buckets = np.flatnonzero((counts > 1) & (counts < 0.9 * len(details)))
        if not len(buckets):
            return None
        fitted = cls(buckets, np.log(1 + len(details) / counts[buckets]).astype(np.float32))
        return fitted, fitted._weigh(hashed)

    def transform(self, details: Sequence[Details]) -> sparse.csr_matrix:
        return self._weigh(_hash(details))

    def _weigh(self, hashed: sparse.csr_matrix) -> sparse.csr_matrix:
        known = hashed[:, self.buckets]
        is_brand = self.buckets[known.indices] >= _BUCKETS
        known.data = self.idf[known.indices] * ~is_brand
        known = normalize(known)
        known.data[is_brand] = _BRAND_WEIGHT
        return known


def _hash(details: Sequence[Details]) -> sparse.csr_matrix:
    by_word = _HASHER.transform(one.words() for one in details)
    by_brand = _HASHER.transform([one.maker] if one.maker else [] for one in details)
    return sparse.hstack([by_word, by_brand], format="csr")
