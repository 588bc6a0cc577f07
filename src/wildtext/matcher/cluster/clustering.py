"""Group strings that name one entity, by average linkage on the pair model's chances."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import sparse

from wildtext.common.progress import progress
from wildtext.matcher.boosting.trees import Forest
from wildtext.matcher.cluster.neighbours import neighbours
from wildtext.matcher.cluster.pairs import NEIGHBOURS, PairComparison, sample_pairs, summed
from wildtext.matcher.compiled.arrays import Floats, Indices, Rows
from wildtext.matcher.results import Cluster

_MERGE_ABOVE = 0.5
_COPY_ABOVE = 0.97
_MOST_ROUNDS = 60  # each can halve the number of clusters

Chances = Callable[[Indices, Indices], Floats]  # that each pair names one entity


def cluster_strings(trees: Forest, strings: Sequence[str], are_affiliations: bool) -> list[Cluster]:
    """Every string lands in one cluster, perhaps alone. The largest come first."""
    counts = Counter(strings)
    if not counts:
        return []
    distinct = sorted(counts)
    compared = PairComparison(distinct)
    cores, words = compared.roles.cores, compared.roles.words
    # "Department of Physics" names no institution, however often it occurs.
    specific = (np.diff((words["proper"] + words["places"]).indptr) > 0) | (not are_affiliations)
    labels = agglomerate(compared.vectors, specific, partial(compared.chances, trees), _MERGE_ABOVE)
    members: dict[int, list[int]] = {}
    for string, label in enumerate(labels.tolist()):
        members.setdefault(label, []).append(string)
    clusters = []
    for own in members.values():
        names: Counter[str] = Counter()
        for string in own:
            names[(cores if are_affiliations else distinct)[string]] += counts[distinct[string]]
        texts = sorted((distinct[string] for string in own), key=lambda text: -counts[text])
        name = max(names, key=lambda name: (names[name], not name.isupper(), len(name)))
        clusters.append(Cluster(name, names.total(), tuple(texts)))
    return sorted(clusters, key=lambda cluster: (-cluster.size, cluster.name))


def agglomerate(
    vectors: sparse.csr_array, eligible: Rows, chances: Chances, threshold: float
) -> Indices:
    """In each round, clusters merge with their neighbours, the surest pairs first."""
    size, random = len(eligible), np.random.default_rng(0)
    vectors = sparse.csr_array(vectors * eligible[:, None])
    label, unsettled = np.arange(size), np.flatnonzero(eligible)
    for _ in progress(iter(range(_MOST_ROUNDS)), "clustering", unit=" rounds"):
        if not len(unsettled):
            break
        left, right = neighbours(summed(vectors, label), NEIGHBOURS, among=unsettled)
        pair, *strings = sample_pairs(label, (left, right), random)
        chance = np.bincount(pair, chances(*strings)) / np.bincount(pair)
        likely = np.argsort(-chance, kind="stable")[: (chance >= threshold).sum()]
        renamed = _merge(size, left[likely], right[likely], chance[likely])
        label = renamed[label]
        unsettled = np.unique(renamed[np.concatenate([left[likely], right[likely]])])
    return label


def _merge(size: int, left: Indices, right: Indices, chance: np.ndarray) -> Indices:
    """Each cluster's new label. A cluster merges once a round, so that its linkage is up to
    date. Near copies are exempt: they share the same few neighbours, and would need many rounds."""
    renamed, grown = np.arange(size), set()
    for one, other, linkage in zip(left.tolist(), right.tolist(), chance.tolist(), strict=True):
        if other in grown or renamed[other] != other:
            one, other = other, one
        is_free = one not in grown and renamed[one] == one
        if other not in grown and renamed[other] == other and (is_free or linkage > _COPY_ABOVE):
            renamed[other] = renamed[one]
            grown.add(renamed[one])
    return renamed
