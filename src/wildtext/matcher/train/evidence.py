"""The classes that each string may name, and the features that the trees judge them by."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy import sparse

from wildtext.matcher.compiled.arrays import Floats, Indices, Ragged, Rows, ranks
from wildtext.matcher.train.alignment import ALIGNMENT, align
from wildtext.matcher.train.likeness import Likeness, nearest
from wildtext.matcher.train.overlap import OVERLAP, closest, overlap
from wildtext.matcher.train.passes import Features
from wildtext.matcher.train.terms import Kind, Strings

_NEAREST = 12  # names, examples and profiles


@dataclass(frozen=True)
class Candidates:
    """Pairs of a string and a class, in the order of the strings."""

    string: Indices
    record: Indices
    name: Indices  # the class's closest, among the index's strings; -1 if it has none
    example: Indices
    features: Features

    def take(self, rows: Rows) -> Self:
        features = {name: values[rows] for name, values in self.features.items()}
        return type(self)(
            self.string[rows], self.record[rows], self.name[rows], self.example[rows], features
        )

    def adding(self, features: Features) -> Self:
        return replace(self, features=self.features | features)


LookCloser = Callable[[Candidates], Candidates]


def find_candidates(
    likeness: Likeness, queries: Strings, untrained: sparse.csr_array
) -> Candidates:
    """The classes whose name, profile or examples are most like each string.

    `untrained` adds the shipped matcher's opinion, which knows of places, abbreviations and ids.
    """
    searches = {
        f"{source}_search": nearest(queries, likeness.weights, postings, _NEAREST)
        for source, postings in (
            ("name", likeness.name_postings),
            ("example", likeness.example_postings),
            ("profile", likeness.profile_postings),
        )
    }
    opinions = untrained.tocoo()
    searches["untrained_search"] = opinions.row, opinions.col, opinions.data
    classes = len(likeness.sizes)
    keys = {name: s.astype(np.int64) * classes + r for name, (s, r, _) in searches.items()}
    pairs = np.unique(np.concatenate(list(keys.values())))
    string, record = np.divmod(pairs, classes)
    features = {
        name: np.bincount(pairs.searchsorted(keys[name]), scores, len(pairs)).astype(np.float32)
        for name, (_, _, scores) in searches.items()
    }
    features["examples"] = likeness.sizes[record].astype(np.float32)
    features["words"] = np.diff(queries.words.offsets)[string]

    weights, terms, chosen = likeness.weights, likeness.texts.strings.terms, {}
    whole = Ragged(np.arange(classes + 1), np.arange(classes))
    for source, others, choices, surprises in (
        ("name", terms, likeness.names, ("omitted", "added")),
        ("example", terms, likeness.examples, ("unshared", "unshared")),
        ("profile", likeness.profiles, whole, ("unshared", "unshared")),
    ):
        table = np.column_stack([weights[field] for field in ("weight", "examples", *surprises)])
        other, cosine = closest(queries.terms, string, others, choices, record, table[:, 0].copy())
        size = likeness.sizes[record] if source == "profile" else np.ones_like(record)
        measures = overlap(queries.terms, string, others, np.where(size, other, -1), size, table)
        chosen[source], features[f"{source}_cosine"] = other, cosine
        features[f"{source}_lead"] = cosine - best_rival(string, cosine)[1]
        for kind in Kind:
            for column, measure in enumerate(OVERLAP):
                features[f"{source}_{kind.name.lower()}_{measure}"] = measures[:, kind, column]
    return Candidates(string, record, chosen["name"], chosen["example"], features)


def closer_look(likeness: Likeness, queries: Strings) -> LookCloser:
    """It keeps little of the index alive."""
    return partial(_with_alignments, likeness.texts.strings, likeness.weights, queries)


def _with_alignments(
    indexed: Strings, by_term: Rows, queries: Strings, candidates: Candidates
) -> Candidates:
    """Alignments cost too much to make for every candidate."""
    features = dict(candidates.features)
    weights = {name: by_term[name].copy() for name in ("weight", "omitted", "added", "unshared")}
    for source, other, missing, extra in (
        ("name", candidates.name, "omitted", "added"),
        ("example", candidates.example, "unshared", "unshared"),
    ):
        own, theirs = (queries, candidates.string), (indexed, other)
        for way, table in (
            (f"{source}_in_string", align(*theirs, *own, weights["weight"], weights[missing])),
            (f"string_in_{source}", align(*own, *theirs, weights["weight"], weights[extra])),
        ):
            features |= {f"{way}_{name}": table[:, at] for at, name in enumerate(ALIGNMENT)}
    return replace(candidates, features=features)


def best_rival(string: Indices, score: Floats, lone: float = 0.0) -> tuple[Indices, Floats]:
    """For each candidate, the best other one of its string, and that one's score.

    A lone candidate is its own rival, with the score `lone`.
    """
    own, place = np.arange(len(string)), ranks(string, score)
    best, second = np.full((2, string.max(initial=0) + 1), -1)
    best[string[place == 0]], second[string[place == 1]] = own[place == 0], own[place == 1]
    rival = np.where(place == 0, second[string], best[string])
    return np.where(rival < 0, own, rival), np.where(rival < 0, np.float32(lone), score[rival])
