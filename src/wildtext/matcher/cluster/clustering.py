"""Group strings that name the same institution, by average linkage on the verifier's chances."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from wildtext.common.progress import progress
from wildtext.matcher.cluster.vectors import StringVectors, vectorize
from wildtext.matcher.cluster.verifier import neighbours, outlines, same_institution
from wildtext.matcher.compiled.arrays import Floats, Indices, ragged
from wildtext.matcher.index.schema import Index
from wildtext.matcher.rerank.shipped import Trees
from wildtext.matcher.results import Cluster

_MERGE_ABOVE, _COPY_ABOVE = 0.5, 0.99
_STRANGERS_DISCOUNT = 0.7
_NEIGHBOURS = 6
_MOST_PAIRS = 8  # sampled to compare two clusters
_MOST_ROUNDS = 60  # each can halve the number of clusters

Verifier = Callable[[Indices, Indices], Floats]  # the chance that each pair names one thing


def cluster_strings(index: Index, trees: Trees, strings: Sequence[str]) -> list[Cluster]:
    """Every string lands in one cluster, perhaps alone. The largest come first."""
    counts = Counter(strings)
    if not counts:
        return []
    described = vectorize(index, trees.reranker, sorted(counts))

    def verify(left: Indices, right: Indices) -> Floats:
        chance = same_institution(trees.verifier, described, left, right)
        chance[_named_apart(described, left, right)] *= _STRANGERS_DISCOUNT
        return chance

    # "Department of Physics" names no institution, however often it occurs.
    specific = np.diff((described.by_kind["proper"] + described.by_kind["places"]).indptr) > 0
    return as_clusters(counts, agglomerate(outlines(described), specific, verify), described.cores)


def as_clusters(counts: Counter[str], labels: Indices, cores: Sequence[str]) -> list[Cluster]:
    """`labels` and `cores`, which name the clusters, run parallel to the sorted strings."""
    distinct = sorted(counts)
    members: dict[int, list[int]] = {}
    for string, label in enumerate(labels.tolist()):
        members.setdefault(label, []).append(string)
    clusters = []
    for own in members.values():
        names: Counter[str] = Counter()
        for string in own:
            names[cores[string] or distinct[string]] += counts[distinct[string]]
        texts = sorted((distinct[string] for string in own), key=lambda text: -counts[text])
        name = max(names, key=lambda name: (names[name], not name.isupper(), len(name)))
        clusters.append(Cluster(name, names.total(), tuple(texts)))
    return sorted(clusters, key=lambda cluster: (-cluster.size, cluster.name))


def agglomerate(vectors: sparse.csr_array, specific: np.ndarray, verify: Verifier) -> Indices:
    """In each round, clusters merge with their neighbours, the surest pairs first."""
    size, random = len(specific), np.random.default_rng(0)
    label, unsettled = np.arange(size), np.flatnonzero(specific)
    for _ in progress(iter(range(_MOST_ROUNDS)), "clustering", unit=" rounds"):
        if not len(unsettled):
            break
        belongs = sparse.csr_array(
            (specific * np.float32(1), (label, np.arange(size))), (size, size)
        )
        left, right = neighbours(belongs @ vectors, _NEIGHBOURS, among=unsettled)
        chance = _linkage(verify, label, (left, right), random)
        likely = np.argsort(-chance, kind="stable")[: (chance > _MERGE_ABOVE).sum()]
        renamed = _merge(size, left[likely], right[likely], chance[likely])
        label = renamed[label]
        unsettled = np.unique(renamed[np.concatenate([left[likely], right[likely]])])
    return label


def _merge(size: int, left: Indices, right: Indices, chance: np.ndarray) -> Indices:
    """Each cluster's new label. One that has merged in this round takes only near copies, which
    would otherwise wait their turn, since they all have the same few neighbours."""
    renamed, grown = np.arange(size), set()
    for one, other, sureness in zip(left.tolist(), right.tolist(), chance.tolist(), strict=True):
        if other in grown or renamed[other] != other:
            one, other = other, one
        is_free = one not in grown and renamed[one] == one
        if other not in grown and renamed[other] == other and (is_free or sureness > _COPY_ABOVE):
            renamed[other] = renamed[one]
            grown.add(renamed[one])
    return renamed


def _linkage(
    verify: Verifier,
    label: Indices,
    pairs: tuple[Indices, Indices],
    random: np.random.Generator,
) -> np.ndarray:
    """The mean chance over a sample of the pairs of strings between each pair of clusters."""
    offsets, members = ragged(label, np.arange(len(label)), len(label))
    sizes = np.diff(offsets)
    samples = np.minimum(sizes[pairs[0]] * sizes[pairs[1]], _MOST_PAIRS)
    pair = np.repeat(np.arange(len(samples)), samples)
    left, right = (
        members[offsets[side[pair]] + random.integers(sizes[side[pair]])] for side in pairs
    )
    return np.bincount(pair, verify(left, right), len(samples)) / samples


def _named_apart(described: StringVectors, left: Indices, right: Indices) -> np.ndarray:
    """Each string has a name of its own and they share none, so a common city proves little."""
    vectors = described.by_kind

    def overlap(one: sparse.csr_array, other: sparse.csr_array) -> np.ndarray:
        return np.diff(one.minimum(other).indptr) > 0

    apart = np.ones(len(left), bool)
    for side in (left, right):
        apart &= overlap(vectors["core"][side], vectors["proper"][side])
    for kind in ("proper", "acronyms", "numbers"):
        apart &= ~overlap(vectors[kind][left], vectors[kind][right])
    return apart
