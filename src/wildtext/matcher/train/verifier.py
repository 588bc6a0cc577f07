"""The chance that two strings name one class, learnt from classes that an index lacks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy import sparse

from wildtext.matcher.cluster.clustering import agglomerate, as_clusters
from wildtext.matcher.cluster.verifier import neighbours
from wildtext.matcher.compiled.arrays import Floats, Indices, Rows, positions_in
from wildtext.matcher.rerank.trees import sigmoid
from wildtext.matcher.results import Cluster
from wildtext.matcher.train.alignment import ALIGNMENT, align
from wildtext.matcher.train.likeness import Likeness, nearest, read_texts, unit_vectors
from wildtext.matcher.train.overlap import OVERLAP, overlap
from wildtext.matcher.train.passes import GUESS, Features, Mask, Pass, TrainingRows
from wildtext.matcher.train.terms import Kind, Strings

_NEIGHBOURS = 4
_NEAREST_CLASSES = 10
_CHUNK = 50_000  # pairs


@dataclass(frozen=True)
class Comparison:
    """Strings to be compared with one another, in terms that the index may never have seen."""

    strings: Strings
    weights: Rows
    vectors: sparse.csr_array
    classes: sparse.csr_array  # each string's likeness to the nearest classes, as a unit vector

    @classmethod
    def of(cls, index: Likeness, written: Sequence[str]) -> Self:
        strings, vocabulary, kinds = read_texts(written)
        known = np.append(positions_in(index.texts.vocabulary, vocabulary), np.full(len(Kind), -1))
        term = np.where(known >= 0, known, len(index.texts.vocabulary) + kinds.astype(np.int64))
        indexed = strings.terms.rows.copy()
        indexed["term"] = term[indexed["term"]]
        queries = strings._replace(terms=strings.terms._replace(rows=indexed))
        *cells, cosine = nearest(queries, index.weights, index.profile_postings, _NEAREST_CLASSES)
        sharp = cosine**2 / np.sqrt(np.bincount(cells[0], cosine**4) + 1e-12)[cells[0]]
        classes = sparse.csr_array((sharp, cells), (len(written), len(index.sizes)))
        weights = index.weights[term]
        return cls(strings, weights, unit_vectors(strings, weights), classes)

    def chances(self, verifier: Pass, left: Indices, right: Indices) -> Floats:
        parts = (slice(at, at + _CHUNK) for at in range(0, len(left), _CHUNK))
        log_odds = [verifier.log_odds(self.features(left[part], right[part])) for part in parts]
        return sigmoid(np.concatenate([np.zeros(0, np.float32), *log_odds]))

    def features(self, left: Indices, right: Indices) -> Features:
        """Each is the same with `left` and `right` exchanged."""
        there, back = self._one_way(left, right), self._one_way(right, left)
        features = {
            name: (vectors[left] * vectors[right]).sum(axis=1).astype(np.float32)
            for name, vectors in (("cosine", self.vectors), ("classes", self.classes))
        }
        for name in there:
            features[f"least_{name}"] = np.minimum(there[name], back[name])
            features[f"most_{name}"] = np.maximum(there[name], back[name])
        return features | {GUESS: 8 * features["cosine"] - 4}

    def _one_way(self, one: Indices, other: Indices) -> Features:
        terms, weights = self.strings.terms, self.weights
        table = np.column_stack(
            [weights[f] for f in ("weight", "examples", "unshared", "unshared")]
        )
        shared = overlap(terms, one, terms, other, np.ones_like(one), table)
        aligned = align(
            self.strings, one, self.strings, other, table[:, 0].copy(), table[:, 2].copy()
        )
        return {name: aligned[:, at] for at, name in enumerate(ALIGNMENT)} | {
            f"{kind.name.lower()}_{name}": shared[:, kind, OVERLAP.index(name)]
            for kind in Kind
            for name in ("found", "missing", "most_missing", "most_telling")
        }

    def training_pairs(self, labels: Indices, random: np.random.Generator) -> tuple[Features, Mask]:
        """Neighbours, which are the hard pairs, and random pairs of both kinds."""
        near = neighbours(self.vectors, _NEIGHBOURS)
        by_class = np.lexsort((random.random(len(labels)), labels))
        left = np.concatenate([near[0], by_class[:-1], np.arange(len(labels))])
        right = np.concatenate([near[1], by_class[1:], random.permutation(len(labels))])
        left, right = left[left != right], right[left != right]
        return self.features(left, right), labels[left] == labels[right]


def fit_verifier(pairs: Sequence[tuple[Features, Mask]], trees: int, seed: int) -> Pass:
    features, same = zip(*pairs, strict=True)
    return TrainingRows.of(features, np.concatenate(same)).fit(trees=trees, seed=seed)


def cluster_names(index: Likeness, verifier: Pass, strings: Sequence[str]) -> list[Cluster]:
    counts = Counter(strings)
    distinct = sorted(counts)
    compared = Comparison.of(index, distinct)
    has_words = np.diff(compared.strings.words.offsets) > 0
    labels = agglomerate(compared.vectors, has_words, partial(compared.chances, verifier))
    return as_clusters(counts, labels, distinct)
