"""A data set's sentence embeddings, made once for all its cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from wildtext.common.progress import progress
from wildtext.products.arrays import Floats
from wildtext.products.catalogue.labels import levels
from wildtext.products.catalogue.titles import category_text, distinct
from wildtext.products.data import Products
from wildtext.products.embeddings import embed, plain_text
from wildtext.products.study.cache import Arrays, Cache

# Titles are embedded and cached in blocks of this many.
_BLOCK = 2048


@dataclass(frozen=True)
class TitleVectors:
    """Called with any of the set's titles or category names, it gives their embeddings.

    The encoder reads their `plain_text`, as in `wildtext products train`.
    """

    texts: list[str]
    vectors: Floats

    @classmethod
    def of(cls, products: Products, encoder: str, cache: Cache) -> Self:
        tails = (levels(name)[-depth:] for name in products.categories for depth in (1, 2))
        texts = sorted({*products.titles, *(category_text(" ".join(tail)) for tail in tails)})
        return cls(texts, embed_cached([plain_text(text) for text in texts], encoder, cache))

    def __call__(self, texts: Sequence[str]) -> Floats:
        return self.vectors[[self._places[text] for text in texts]]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {text: place for place, text in enumerate(self.texts)}


def embed_cached(texts: Sequence[str], encoder: str, cache: Cache) -> Floats:
    found, places = distinct(texts)
    order = np.argsort([len(text) for text in found], kind="stable")
    blocks = progress(np.split(order, range(_BLOCK, len(order), _BLOCK)), "Embedding", unit="block")
    parts = [cache.call(embed_block, [found[at] for at in block], encoder) for block in blocks]
    return np.concatenate([part["vectors"] for part in parts])[np.argsort(order)[places]]


def embed_block(texts: list[str], encoder: str) -> Arrays:
    return {"vectors": embed(texts, encoder)}
