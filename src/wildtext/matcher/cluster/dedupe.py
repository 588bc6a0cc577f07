"""Find the duplicates in a list of names that has no master."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from wildtext.common.errors import WildtextError
from wildtext.matcher.cluster.clustering import Chances, agglomerate
from wildtext.matcher.cluster.neighbours import neighbours
from wildtext.matcher.cluster.pairs import PairComparison
from wildtext.matcher.compiled.arrays import Floats, Indices, ragged
from wildtext.matcher.rerank.shipped import load_trees
from wildtext.matcher.text.inputs import correction_key
from wildtext.matcher.text.tokens import MAX_CHARACTERS
from wildtext.registry.labelled import AFFILIATION_NAMES

NAME_HEADERS = ("name", "names", *AFFILIATION_NAMES, "supplier", "vendor", "customer", "title")
DEFAULT_CONFIDENCE = 0.4  # the best F1 lies below one half
MAX_NAMES = 2_000_000  # distinct ones
_PEERS = 4  # the members of its cluster that a name is compared with, for its confidence


class Duplicate(NamedTuple):
    cluster: int
    canonical: str
    confidence: float | None  # None where the cell is empty or too long to compare


def find_duplicates(names: Sequence[str], min_confidence: float | None = None) -> list[Duplicate]:
    """One for each name, in order. Clusters are numbered from 1, as they first appear."""
    keys = [correction_key(name) if len(name) <= MAX_CHARACTERS else "" for name in names]
    spellings: dict[str, Counter[str]] = {key: Counter() for key in sorted(set(keys) - {""})}
    if len(spellings) > MAX_NAMES:
        raise WildtextError(f"there are over {MAX_NAMES:,} distinct names; split the list")
    for key, name in zip(keys, names, strict=True):
        if key:
            spellings[key][" ".join(name.split())] += 1
    threshold = DEFAULT_CONFIDENCE if min_confidence is None else min_confidence
    found = dict(zip(spellings, _group(list(spellings.values()), threshold), strict=True))
    rows = [found.get(key) or Duplicate(-1 - row, names[row], None) for row, key in enumerate(keys)]
    numbers = {
        cluster: n for n, cluster in enumerate(dict.fromkeys(row.cluster for row in rows), 1)
    }
    return [row._replace(cluster=numbers[row.cluster]) for row in rows]


def _group(spellings: list[Counter[str]], threshold: float) -> list[Duplicate]:
    if not spellings:
        return []
    texts = [
        max(own, key=lambda text: (own[text], _is_mixed_case(text), text)) for own in spellings
    ]
    compared = PairComparison(texts)
    chances, vectors = partial(compared.chances, load_trees().pairs), compared.vectors
    label = agglomerate(vectors, np.diff(vectors.indptr) > 0, chances, threshold)
    is_lone = np.bincount(label)[label] == 1
    confidence = _within_clusters(chances, label)
    # A lone name's confidence is that its likeliest neighbour is no duplicate.
    left, right = neighbours(vectors, 2, among=np.flatnonzero(is_lone))
    likeliest = np.zeros(len(texts))
    np.maximum.at(likeliest, np.concatenate([left, right]), np.tile(chances(left, right), 2))
    confidence[is_lone] = 1 - likeliest[is_lone]

    # The best name is the commonest; among equals, one in mixed case, without a part after a
    # comma or in brackets, close to the others, and written out.
    merit = [
        (own.total(), _is_mixed_case(text), len(text) - len(core) < 2, round(chance, 1), len(text))
        for own, text, core, chance in zip(
            spellings, texts, compared.roles.cores, confidence, strict=True
        )
    ]
    canonical = {label[at]: texts[at] for at in sorted(range(len(texts)), key=merit.__getitem__)}
    return [
        Duplicate(cluster, canonical[cluster], round(chance, 4))
        for cluster, chance in zip(label.tolist(), confidence.tolist(), strict=True)
    ]


def _within_clusters(chances: Chances, label: Indices) -> Floats:
    """Each name's mean chance with the next few members of its cluster."""
    offsets, members = ragged(label, np.arange(len(label)), len(label))
    start, size = offsets[label[members]], np.diff(offsets)[label[members]]
    own, step = np.nonzero(np.arange(1, _PEERS + 1) < size[:, None])
    other = start[own] + (own - start[own] + step + 1) % size[own]
    left, right = members[own], members[other]
    total = np.bincount(left, chances(left, right), len(label))
    return (total / np.maximum(np.bincount(left, minlength=len(label)), 1)).astype(np.float32)


def _is_mixed_case(text: str) -> bool:
    return text not in (text.lower(), text.upper())
