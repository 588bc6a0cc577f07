"""BM25 search over the training strings, on tantivy."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from wildtext.baselines.words import words
from wildtext.common.errors import import_extra
from wildtext.common.progress import progress
from wildtext.common.training.examples import Examples

Hits = dict[int, float]  # row: score, best first

FIELD = "words"
MAX_QUERY_WORDS = 256
SHORTEST_FUZZY_WORD = 4
NEAR_MISS_SHARE = 0.5


class SearchIndex:
    """Queries are built from terms, so a string is never parsed as query syntax."""

    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self._tantivy = tantivy = import_extra("tantivy", "baselines")
        builder = tantivy.SchemaBuilder()
        builder.add_text_field(FIELD, tokenizer_name="whitespace", index_option="freq")
        builder.add_integer_field("row", fast=True)
        self._schema = builder.build()
        index = tantivy.Index(self._schema)
        # One thread keeps the rows in order, so that ties fall the same way in every run.
        writer = index.writer(heap_size=1_000_000_000, num_threads=1)
        for row, text in enumerate(progress(examples.texts, "Indexing", unit="string")):
            writer.add_document(tantivy.Document(row=row, **{FIELD: " ".join(words(text))}))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()

    def any_word(self, text: str, limit: int) -> Hits:
        return self._search(map(self._exact, _terms(text)), self._tantivy.Occur.Should, limit)

    def all_words(self, text: str, limit: int) -> Hits:
        return self._search(map(self._exact, _terms(text)), self._tantivy.Occur.Must, limit)

    def fuzzy(self, text: str, limit: int) -> Hits:
        """Any word, or one that is an edit away from it."""
        return self._search(map(self._near, _terms(text)), self._tantivy.Occur.Should, limit)

    def label(self, row: int) -> str:
        return self.examples.classes[self.examples.labels[row]]

    def idf(self, word: str) -> float:
        found = self._searcher.doc_freq(FIELD, word)
        return math.log(1 + (len(self.examples) - found + 0.5) / (found + 0.5))

    def save(self, folder: Path) -> None:
        """The strings are stored, not the index: tantivy's format changes between releases."""
        texts, labels = zip(*self.examples, strict=True)
        pq.write_table(pa.table({"text": texts, "label": labels}), folder / "strings.parquet")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Examples.of(pq.ParquetFile(folder / "strings.parquet").iter_batches()))

    def _exact(self, word: str) -> Any:
        return self._tantivy.Query.term_query(self._schema, FIELD, word, "freq")

    def _near(self, word: str) -> Any:
        query = self._tantivy.Query
        if len(word) < SHORTEST_FUZZY_WORD:
            return self._exact(word)
        # tantivy scores every fuzzy match 1, however rare the word.
        near = query.fuzzy_term_query(self._schema, FIELD, word)
        weighted = query.const_score_query(near, NEAR_MISS_SHARE * self.idf(word))
        return query.disjunction_max_query([self._exact(word), weighted])

    def _search(self, clauses: Iterable[Any], occur: Any, limit: int) -> Hits:
        query = self._tantivy.Query.boolean_query([(occur, clause) for clause in clauses])
        hits = self._searcher.search(query, limit, count=False).hits
        rows = self._searcher.fast_field_values("row", [address for _, address in hits])
        return {row: score for row, (score, _) in zip(rows, hits, strict=True)}


def _terms(text: str) -> list[str]:
    return list(dict.fromkeys(words(text)))[:MAX_QUERY_WORDS]
