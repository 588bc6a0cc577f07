"""The pair model: the chance that two strings name one entity. It needs no registry."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from wildtext.matcher.boosting.fitting import TrainingRows
from wildtext.matcher.boosting.trees import Features, Forest, sigmoid
from wildtext.matcher.cluster.neighbours import neighbours
from wildtext.matcher.cluster.roles import rarities, read_roles
from wildtext.matcher.compiled.arrays import Floats, Indices, Rows, groups_of, ragged, records
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.similarity.alignment import ALIGNMENT
from wildtext.matcher.similarity.features import ABSENT, Columns, alignments, overlaps
from wildtext.matcher.similarity.index import term_matrix, unit_vectors
from wildtext.matcher.similarity.terms import Kind, read_strings
from wildtext.matcher.similarity.weights import WEIGHT

NEIGHBOURS = 6
_LONG_LIST = 10_000  # up to this length, a list's length changes what a shared word means
_OPTIONS = {"feature_fraction": 0.2, "bin_construct_sample_cnt": 10_000, "extra_trees": True}
_CHUNK = 20_000  # pairs
_MOST_SAMPLED = 6  # pairs of strings that stand for a pair of groups


class PairComparison:
    """Strings to be compared with one another. Terms are weighed by their rarity among these."""

    def __init__(self, strings: Sequence[str]) -> None:
        self.size, self.roles = len(strings), read_roles(strings)
        # Each string's core is read as a further string, unless it is the whole.
        differs = np.flatnonzero([a != b for a, b in zip(strings, self.roles.cores, strict=True)])
        self._core = np.arange(self.size)
        self._core[differs] = self.size + np.arange(len(differs))
        cores = [self.roles.cores[at] for at in differs]
        self._strings, vocabulary = read_strings([*strings, *cores])
        terms, width = self._strings.terms, len(vocabulary) + len(Kind)
        term, string = terms.rows["term"], groups_of(terms.offsets[: self.size + 1])
        idf, holders = rarities(self.roles.document, string, term[: len(string)], width)
        self._weights = records(WEIGHT, width, weight=idf, rarity=idf, texts=holders, unshared=1)
        self._weights["weight"][term[terms.rows["kind"] == Kind.TRIGRAM]] /= 2  # a word has several
        self._vectors = unit_vectors(term_matrix(terms, width), self._weights["weight"])

    @property
    def vectors(self) -> sparse.csr_array:
        """One for each string, in which the strings of one entity tend to be close."""
        return self._vectors[: self.size] + self._vectors[self._core]

    def chances(self, trees: Forest, left: Indices, right: Indices) -> Floats:
        parts = (slice(at, at + _CHUNK) for at in range(0, len(left), _CHUNK))
        log_odds = [trees.log_odds(self.features(left[part], right[part])) for part in parts]
        return sigmoid(np.concatenate([np.zeros(0, np.float32), *log_odds]))

    def features(self, left: Indices, right: Indices) -> Features:
        """Each is the same with `left` and `right` exchanged."""
        core, vectors = self._core, self._vectors
        columns = {
            "cosine": (vectors[left] * vectors[right]).sum(axis=1),
            "core_cosine": (vectors[core[left]] * vectors[core[right]]).sum(axis=1),
            "documents": np.minimum(self.roles.document.max(keepdims=True), _LONG_LIST),
        }
        there, back = self._one_way(left, right), self._one_way(right, left)
        for name, words in self.roles.words.items():
            columns[f"{name}_shared"] = shared = words[left].minimum(words[right]).sum(axis=1)
            for side, own in ((there, left), (back, right)):
                total = words[own].sum(axis=1)
                side[f"{name}_lost"] = total - shared
                side[f"{name}_found"] = np.where(total > 0, shared / (total + 1e-6), ABSENT)
        # The inner string is the one that the other holds more of; later features break a tie.
        keys = [np.column_stack(list(side.values())) for side in (there, back)]
        differs = np.argmax(keys[0] != keys[1], axis=1)[:, None]
        is_ahead = np.take_along_axis(keys[0] > keys[1], differs, axis=1)[:, 0]
        for name in there:
            columns[f"inner_{name}"] = np.where(is_ahead, there[name], back[name])
            columns[f"outer_{name}"] = np.where(is_ahead, back[name], there[name])
        return Features.of(columns | _places(self.roles.cities[left], self.roles.cities[right]))

    def _one_way(self, one: Indices, other: Indices) -> Columns:
        strings, weights, core = self._strings, self._weights, self._core
        columns = alignments(strings, core[one], strings, core[other], weights, "unshared", "core")
        longer = np.where(core[other] == other, -1, other)  # -1 skips the pair
        columns |= alignments(strings, core[one], strings, longer, weights, "unshared", "whole")
        for name in ALIGNMENT:
            columns[f"whole_{name}"][longer < 0] = columns[f"core_{name}"][longer < 0]
        shared = overlaps(strings.terms, other, strings.terms, one, weights, ("rarity", "rarity"))
        for kind in (each.name.lower() for each in Kind):
            for measure in ("found", "missing", "most_missing", "most_specific"):
                columns[f"{kind}_{measure}"] = shared[f"{kind}_{measure}"]
        return columns | {"words": np.diff(strings.words.offsets)[one]}


def training_pairs(
    strings: Sequence[str], labels: Indices, settings: MatcherSettings, seed: int
) -> TrainingRows:
    """The pairs that clustering meets: neighbouring strings, strings of one class, and strings of
    neighbouring classes."""
    compared, random = PairComparison(strings), np.random.default_rng(seed)
    labels, vectors = np.unique(labels, return_inverse=True)[1], compared.vectors
    by_class = np.lexsort((random.random(len(labels)), labels))
    near_classes = neighbours(summed(vectors, labels), NEIGHBOURS)
    kinds = neighbours(vectors, NEIGHBOURS), (by_class[:-1], by_class[1:])
    pairs = np.hstack([*kinds, sample_pairs(labels, near_classes, random)[1:]])
    left, right = np.unique(np.sort(pairs, axis=0), axis=1)
    return TrainingRows(
        compared.features(left, right),
        labels[left] == labels[right],
        np.ones(len(left), np.float32),
        np.minimum(labels[left], labels[right]) % settings.folds,
        _OPTIONS | {"trees": settings.verifier_trees, "seed": seed},
    )


def summed(vectors: sparse.csr_array, label: Indices) -> sparse.csr_array:
    """A row for each label: the sum of its strings' vectors."""
    cells = np.ones(len(label), np.float32), (label, np.arange(len(label)))
    return sparse.csr_array(cells, (len(label), len(label))) @ vectors


def sample_pairs(
    label: Indices, groups: tuple[Indices, Indices], random: np.random.Generator
) -> tuple[Indices, Indices, Indices]:
    """A few pairs of strings for each pair of groups: that pair's number, and the two strings."""
    offsets, members = ragged(label, np.arange(len(label)), len(label))
    sizes = np.diff(offsets)
    counts = np.minimum(sizes[groups[0]] * sizes[groups[1]], _MOST_SAMPLED)
    pair = np.repeat(np.arange(len(counts)), counts)
    # Successive members from a random start, so that small groups are covered evenly.
    starts = (random.integers(sizes[side])[pair] for side in groups)
    left, right = (
        members[offsets[side[pair]] + (start + np.arange(len(pair))) % sizes[side[pair]]]
        for side, start in zip(groups, starts, strict=True)
    )
    return pair, left, right


def _places(one: Rows, other: Rows) -> Columns:
    placed = (one["city"] != 0) & (other["city"] != 0)
    degrees = np.hypot(one["lat"] - other["lat"], one["lng"] - other["lng"])
    return {
        "city_degrees": np.where(placed, np.nan_to_num(degrees, nan=ABSENT), ABSENT),
        "city_country": np.where(placed, one["country"] == other["country"], ABSENT),
    }
