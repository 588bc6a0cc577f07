"""Similarity-based noise: a row's wrong label is sampled from classes with similar titles."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from wildtext.common.progress import progress
from wildtext.products.arrays import Floats, Integers
from wildtext.products.catalogue.titles import words
from wildtext.products.data import Products
from wildtext.products.study.noise.rivals import Rivals

# Similarities held at once, whatever the number of rows.
BLOCK_CELLS = 2**23


def compare_titles(products: Products, embeddings: Floats | None) -> dict[str, np.ndarray]:
    return {"maxima": max_similarities(products, embeddings)}


def max_similarities(products: Products, embeddings: Floats | None) -> Floats:
    """Maxsim: for each row and class, the greater cosine of its most similar title there."""
    order = np.argsort(products.labels, kind="stable")
    present, starts = np.unique(products.labels[order], return_index=True)
    tfidf = TfidfVectorizer(analyzer=words, dtype=np.float32).fit_transform(products.titles)
    tfidf_by_class = tfidf[order].T.tocsr()
    if embeddings is not None:
        embeddings_by_class = embeddings[order].astype(np.float32).T
    maxima = np.zeros((len(order), products.classes), dtype=np.float32)
    size = max(1, BLOCK_CELLS // len(order))
    for start in progress(range(0, len(order), size), "Comparing titles", unit="blocks"):
        block = slice(start, start + size)
        similarities = (tfidf[block] @ tfidf_by_class).toarray()
        if embeddings is not None:
            cosines = embeddings[block].astype(np.float32) @ embeddings_by_class
            np.maximum(similarities, cosines, out=similarities)
        maxima[block, present] = np.maximum.reduceat(similarities, starts, axis=1)
    return maxima


def draw_rivals(maxima: Floats, true: Integers, seed: int) -> Rivals:
    """Draw each row's rival among the other classes, with Maxsim as the weights."""
    rows = np.arange(len(true))
    # The floor gives equal chances to a title with no similar one.
    weights = np.maximum(maxima, 1e-9).astype(np.float64)
    weights[rows, true] = 0
    chances = weights / weights.sum(axis=1, keepdims=True)
    rivals = np.random.default_rng(seed).multinomial(1, chances).argmax(axis=1)
    return Rivals(rivals, maxima[rows, rivals])
