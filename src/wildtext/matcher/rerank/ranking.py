"""One batch of strings through the whole matcher: candidates, features, confidences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wildtext.matcher.compiled.arrays import Floats, Indices
from wildtext.matcher.index.schema import Index
from wildtext.matcher.rerank.features import describe
from wildtext.matcher.rerank.reranker import Reranker
from wildtext.matcher.search.candidates import Candidates, find_candidates
from wildtext.matcher.search.queries import Queries, read_queries


@dataclass(frozen=True)
class Ranking:
    queries: Queries
    candidates: Candidates
    confidence: Floats

    def surest_first(self) -> Indices:
        """The candidates' positions, by string and then by falling confidence."""
        return np.lexsort((-self.confidence, self.candidates.string))

    def best(self) -> Indices:
        """The position of each string's surest candidate, or -1 if it has none."""
        offsets = self.candidates.offsets
        return np.where(np.diff(offsets) > 0, np.append(self.surest_first(), -1)[offsets[:-1]], -1)


def rank(
    index: Index, reranker: Reranker, strings: Sequence[str], addresses: Sequence[str] | None = None
) -> Ranking:
    """`addresses` run parallel to the strings. They are evidence, but name no institution."""
    queries = read_queries(index, strings, addresses)
    candidates = find_candidates(index, queries)
    if not len(candidates):
        return Ranking(queries, candidates, np.zeros(0, np.float32))
    confidence = reranker.confidence(describe(index, queries, candidates))
    first = candidates.main["first"]
    start = np.where(first < 0, 0, queries.tokens.rows["start"][first])
    return Ranking(queries, candidates, confidence * (start < queries.lengths[candidates.string]))
