"""Training candidates for the trees that score mentions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wildtext.matcher.boosting.trees import Features
from wildtext.matcher.compiled.arrays import Floats, Indices
from wildtext.matcher.index.schema import Index
from wildtext.matcher.rerank.features import describe
from wildtext.matcher.rerank.rivals import Shortlists
from wildtext.matcher.search.candidates import find_candidates
from wildtext.matcher.search.queries import read_queries


@dataclass(frozen=True)
class MentionCandidates:
    """Candidates with their truth, and how much each counts."""

    features: Features
    shortlists: Shortlists
    truth: NDArray[np.bool_]
    weight: Floats
    group: Indices  # versions of one string share a group, and so a fold


def label_candidates(
    index: Index,
    strings: Sequence[str],
    named: Sequence[set[int]],
    weight: Floats,
    group: Indices,
    allowed: Sequence[set[int]],
) -> MentionCandidates:
    """What the reranker can learn from strings and the records that each names.

    `weight` and `group` have an entry for each string. Its `allowed` records get no weight.
    """
    queries = read_queries(index, strings)
    candidates = find_candidates(index, queries)
    string = candidates.string

    def among(records: Sequence[set[int]]) -> NDArray[np.bool_]:
        pairs = zip(string.tolist(), candidates.record.tolist(), strict=True)
        return np.array([record in records[number] for number, record in pairs], bool)

    truth = among(named)
    counts = truth | ~among(allowed)
    return MentionCandidates(
        *describe(index, queries, candidates), truth, weight[string] * counts, group[string]
    )
