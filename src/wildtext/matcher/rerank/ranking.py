"""One batch of strings through the whole matcher: candidates, features, confidences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from wildtext.matcher.compiled.arrays import Floats
from wildtext.matcher.index.schema import Index
from wildtext.matcher.rerank.features import describe
from wildtext.matcher.rerank.reranker import mention_confidence
from wildtext.matcher.rerank.scored import Pairs, Scored
from wildtext.matcher.rerank.shipped import Trees
from wildtext.matcher.search.batches import in_parallel
from wildtext.matcher.search.candidates import BEAM, find_candidates
from wildtext.matcher.search.queries import Queries, read_queries

if TYPE_CHECKING:
    from wildtext.matcher.similarity.features import Similarity

Shortlist = list[tuple[int, float]]  # records with their confidences, surest first


@dataclass(frozen=True)
class Ranker:
    """A registry of research institutions has no `similarity`: mentions alone find those."""

    index: Index
    trees: Trees
    similarity: "Similarity | None" = None
    is_exclusive: bool = False  # whether a string names at most one record

    def rank(
        self, queries: Queries, strings: Sequence[str], wanted: Pairs | None = None
    ) -> tuple[Scored, Floats]:
        """The candidates, any `wanted` pairs among them, and the chance that each is right."""
        scored, confidence = self._mentioned(queries)
        if self.similarity is None:
            return scored, confidence
        # Imported here since it needs SciPy, which would slow the start of matching to ROR.
        from wildtext.matcher.rerank.lists import finalists, list_confidence, shortlist

        first, second = self.trees.lists
        scored = shortlist(self.similarity, strings, scored, confidence, wanted)
        scored = finalists(scored, first.log_odds(scored.features), wanted)
        return scored, list_confidence(scored, second.log_odds(scored.features), self.is_exclusive)

    def shortlists(self, strings: Sequence[str]) -> list[Shortlist]:
        def of_batch(batch: list[str]) -> list[Shortlist]:
            return as_shortlists(*self.rank(read_queries(self.index, batch), batch), len(batch))

        return list(chain.from_iterable(in_parallel(of_batch, strings)))

    def candidates(self, strings: Sequence[str], addresses: Sequence[str] | None = None) -> Scored:
        """What the first pass for lists would score, to train it on."""
        from wildtext.matcher.rerank.lists import shortlist

        assert self.similarity is not None
        queries = read_queries(self.index, strings, addresses)
        return shortlist(self.similarity, strings, *self._mentioned(queries))

    def _mentioned(self, queries: Queries) -> tuple[Scored, Floats]:
        # In a list of other names the prescore says less, and the trees for lists see every rival.
        found = find_candidates(self.index, queries, np.inf if self.similarity else BEAM)
        features, shortlists = describe(self.index, queries, found)
        confidence = mention_confidence(self.trees.mentions, features, shortlists)
        first, last = found.main["first"], found.main["last"]
        # The address from other columns is evidence, but names no record itself.
        start = np.append(queries.tokens.rows["start"], 0)[first]
        confidence *= start < queries.lengths[found.string]
        return Scored(found.string, found.record, first, last, features), confidence


def as_shortlists(scored: Scored, confidence: Floats, strings: int) -> list[Shortlist]:
    order = np.lexsort((-confidence, scored.string))
    lists: list[Shortlist] = [[] for _ in range(strings)]
    columns = (column[order].tolist() for column in (scored.string, scored.record, confidence))
    for string, record, chance in zip(*columns, strict=True):
        lists[string].append((record, chance))
    return lists
