"""The records whose texts are most similar to each query, and how they compare with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wildtext.matcher.compiled.arrays import (
    Floats,
    Indices,
    Ragged,
    Rows,
    groups_of,
    offsets_of,
    ranges,
)
from wildtext.matcher.similarity.alignment import ALIGNMENT, align
from wildtext.matcher.similarity.embeddings import Encoder, nearest_by_meaning
from wildtext.matcher.similarity.index import TfidfIndex, nearest, term_matrix, unit_vectors
from wildtext.matcher.similarity.overlap import OVERLAP, closest, overlap
from wildtext.matcher.similarity.terms import Kind, Strings, read_strings

Columns = dict[str, Rows]

ABSENT = -1  # the value of a feature that does not apply
_NEAREST = 14
_LONG_LIST = 250  # records; in a shorter list, a word's rarity says little


@dataclass(frozen=True)
class Similarity:
    """A list's TF-IDF index and, if the model has an encoder, a vector for each of its texts."""

    tfidf: TfidfIndex
    encoder: Encoder | None
    vectors: Floats


class Comparison:
    """A batch of queries beside a list. The methods take pairs of a query and a record."""

    def __init__(self, similarity: Similarity, strings: Sequence[str]) -> None:
        self._index, self._vectors = similarity.tfidf, similarity.vectors
        self._queries = read_strings(strings, self._index.vocabulary)[0]
        self._embedded = similarity.encoder(strings) if similarity.encoder else None

    def search(self) -> list[tuple[Indices, Indices]]:
        index = self._index
        terms = term_matrix(self._queries.terms, len(index.weights))
        vectors = unit_vectors(terms, index.weights["weight"])
        found = [
            nearest(vectors, p, _NEAREST) for p in (index.text_postings, index.profile_postings)
        ]
        if self._embedded is not None:
            found.append(nearest_by_meaning(self._embedded, self._vectors, index.sizes, _NEAREST))
        return found

    def cosines(self, string: Indices, record: Indices) -> Columns:
        """The cheap features, by which candidates are pruned."""
        columns = {
            f"{source}_cosine": self._closest(source, string, record)[1]
            for source in ("name", "text", "profile")
        }
        return columns | self._by_meaning(string, record)

    def details(self, string: Indices, record: Indices) -> Columns:
        """Compare with the record's closest name, its closest text of any kind, and its profile."""
        index, queries = self._index, self._queries
        word_string = groups_of(queries.words.offsets)
        is_new = queries.words.rows["term"] >= len(index.vocabulary)
        words = np.diff(queries.words.offsets)
        columns: Columns = {
            "query_words": words[string],
            "query_new_words": np.bincount(word_string, is_new, len(words))[string],
            "examples": index.examples[record],
            "list_size": np.full(len(record), min(len(index.sizes), _LONG_LIST)),
        }
        for source, costs in (("name", ("omitted", "added")), ("text", ("unshared", "unshared"))):
            other = self._closest(source, string, record)[0]
            pairs = (queries, string), (index.strings, other)
            found = overlaps(
                queries.terms, string, index.strings.terms, other, index.weights, costs
            )
            found |= alignments(*pairs[1], *pairs[0], index.weights, costs[0], "own")
            found |= alignments(*pairs[0], *pairs[1], index.weights, costs[1], "query")
            found["words"] = np.where(
                other < 0, ABSENT, np.diff(index.strings.words.offsets)[other]
            )
            columns |= {f"{source}_{name}": values for name, values in found.items()}
        costs, sizes = ("unshared", "unshared"), index.sizes[record]
        found = overlaps(queries.terms, string, index.profiles, record, index.weights, costs, sizes)
        return columns | {f"profile_{name}": values for name, values in found.items()}

    def _closest(self, source: str, string: Indices, record: Indices) -> tuple[Indices, Floats]:
        index, numbers = self._index, np.arange(len(self._index.sizes) + 1)
        others, choices = {
            "name": (index.strings.terms, index.names),
            "text": (index.strings.terms, index.texts),
            "profile": (index.profiles, Ragged(numbers, numbers[:-1])),
        }[source]
        weight = index.weights["weight"].copy()
        return closest(self._queries.terms, string, others, choices, record, weight)

    def _by_meaning(self, string: Indices, record: Indices) -> Columns:
        """The cosine of the record's nearest text, and the mean over its texts."""
        best, mean = np.full((2, len(string)), ABSENT, np.float32)
        if self._embedded is not None:
            offsets, texts = self._index.texts
            sizes = np.diff(offsets)[record]
            bounds, own = offsets_of(sizes), texts[ranges(offsets[record], sizes)]
            ends = bounds[string.searchsorted(np.arange(len(self._embedded) + 1))]
            parts = zip(self._embedded, np.split(own, ends[1:-1]), strict=True)
            cosines = np.concatenate([self._vectors[part] @ query for query, part in parts])
            np.maximum.at(best, groups_of(bounds), cosines)
            mean[:] = np.bincount(groups_of(bounds), cosines, len(string)) / np.maximum(sizes, 1)
        return {"meaning_cosine": best, "meaning_mean": mean}


def overlaps(
    queries: Ragged,
    string: Indices,
    others: Ragged,
    other: Indices,
    weights: Rows,
    costs: tuple[str, str],
    sizes: Indices | None = None,
) -> Columns:
    """`costs` are the fields of `weights` that price a missing term and an extra one."""
    table = np.column_stack([weights[field] for field in ("weight", "texts", *costs)])
    sizes = np.ones_like(other) if sizes is None else sizes
    measures = overlap(queries, string, others, other, sizes, table)
    columns = {
        f"{kind.name.lower()}_{name}": measures[:, kind, at]
        for kind in Kind
        for at, name in enumerate(OVERLAP)
    }
    for kind in ("word", "trigram"):
        columns[f"{kind}_both"] = np.sqrt(
            columns[f"{kind}_found"].clip(0) * columns[f"{kind}_covered"].clip(0)
        )
    return columns


def alignments(
    sought: Strings,
    one: Indices,
    searched: Strings,
    other: Indices,
    weights: Rows,
    cost: str,
    prefix: str,
) -> Columns:
    """How far the words of `one` are found in `other`. A rare word costs more to lose."""
    costs = weights[cost] * weights["rarity"]
    table = align(sought, one, searched, other, weights["weight"].copy(), costs)
    return {f"{prefix}_{name}": table[:, at] for at, name in enumerate(ALIGNMENT)}
