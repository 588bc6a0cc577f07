"""The examples of a class that are most like a title: evidence, and the reason shown for it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from wildtext.products.arrays import Floats, Integers

NO_EXAMPLE = -1
NEAREST = 5

_MOST_MEMBERS = 1500
_BLOCK = 2000


@dataclass(frozen=True)
class TitleVectors:
    """Rows of length 1. Two titles are as alike as the mean of their cosines in the two views."""

    ngrams: sparse.csr_matrix
    embeddings: Floats | None

    def take(self, rows: Integers) -> "TitleVectors":
        embeddings = None if self.embeddings is None else self.embeddings[rows]
        return TitleVectors(self.ngrams[rows], embeddings)

    def likeness(self, others: "TitleVectors") -> Floats:
        """These by the others."""
        # Renumbered, since a product takes time for every column, used or not.
        columns, used = pd.factorize(np.concatenate([self.ngrams.indices, others.ngrams.indices]))
        left, right = (
            sparse.csr_matrix((part.data, own, part.indptr), (part.shape[0], len(used)))
            for part, own in zip(
                (self.ngrams, others.ngrams), np.split(columns, [self.ngrams.nnz]), strict=True
            )
        )
        cosines = (left @ right.T).toarray()
        if self.embeddings is None or others.embeddings is None:
            return cosines
        return (cosines + self.embeddings @ others.embeddings.T) / 2


@dataclass(frozen=True)
class Neighbours:
    # For each query, the nearest examples first; NO_EXAMPLE where the class has no more.
    examples: Integers
    # Their mean likeness to the query, and that of the class's name.
    likeness: Floats
    name_likeness: Floats


def nearest_in_class(
    known: TitleVectors,
    labels: Integers,
    queries: TitleVectors,
    classes: Integers,
    groups: Integers | None = None,
) -> Neighbours:
    """Each query's neighbours in its entry of `classes`.

    `known` holds the examples, which have `labels`, and then the class names. If the queries are
    the examples themselves, `groups` keeps each from finding its own group.
    """
    count = len(classes)
    found = Neighbours(np.full((count, NEAREST), NO_EXAMPLE), np.zeros(count), np.zeros(count))
    members_of = _positions(labels)
    for label, asking in _positions(classes).items():
        members = members_of.get(label, asking[:0])
        members = members[:: 1 + len(members) // _MOST_MEMBERS]
        targets = known.take(np.append(members, len(labels) + label))
        for block in np.split(asking, range(_BLOCK, len(asking), _BLOCK)):
            likeness = queries.take(block).likeness(targets)
            found.name_likeness[block], likeness = likeness[:, -1], likeness[:, :-1]
            if groups is not None:
                likeness[groups[block, None] == groups[members]] = -np.inf
            nearest, best = _largest(likeness, min(NEAREST, len(members)))
            real = np.isfinite(best)
            found.examples[block, : best.shape[1]] = np.where(real, members[nearest], NO_EXAMPLE)
            found.likeness[block] = best.sum(axis=1, where=real) / np.maximum(real.sum(axis=1), 1)
    return found


def _positions(values: Integers) -> dict:
    return pd.Series(values).groupby(values).indices


def _largest(scores: Floats, count: int) -> tuple[Integers, Floats]:
    """The places and values of each row's highest scores, which it spoils. Faster than sorting."""
    rows = np.arange(len(scores))
    places, values = np.zeros((len(rows), count), dtype=np.int64), np.zeros((len(rows), count))
    for rank in range(count):
        places[:, rank] = scores.argmax(axis=1)
        values[:, rank] = scores[rows, places[:, rank]]
        scores[rows, places[:, rank]] = -np.inf
    return places, values
