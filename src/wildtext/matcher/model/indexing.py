"""Choose the indexes that a registry needs, and build them."""

from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from wildtext.matcher.index.build import IndexBuilder, replacements_of
from wildtext.matcher.index.schema import Index
from wildtext.matcher.index.sources import sample_examples
from wildtext.matcher.rerank.ranking import Ranker
from wildtext.matcher.rerank.shipped import Trees
from wildtext.matcher.similarity.embeddings import Encoder, default_encoder
from wildtext.matcher.similarity.features import Similarity
from wildtext.matcher.similarity.index import build_tfidf_index
from wildtext.matcher.text.lexicon import term_of
from wildtext.matcher.text.tokens import MAX_CHARACTERS, tokenize
from wildtext.registry.ids import OPENALEX_PREFIX, ROR_PREFIX, canonical_id

_ACADEMIC = {"university", "institute", "college", "school", "hochschule", "polytechnic", "academy"}
_ACADEMIC |= {"hospital", "center", "laboratory", "observatory", "department", "faculty"}
_SAMPLE = 2000


@dataclass(frozen=True)
class Indexer:
    trees: Trees
    with_similarity: bool
    encoder: Encoder | None = None

    @classmethod
    def for_list(
        cls, registry: pa.Table, pairs: pd.DataFrame, trees: Trees, use_encoder: bool
    ) -> Self:
        if is_of_institutions(registry, pairs):
            return cls(trees, with_similarity=False)
        texts = len(names_of(registry)) + len(pairs)
        return cls(trees, True, default_encoder(texts) if use_encoder else None)

    def index(self, builder: IndexBuilder, pairs: pd.DataFrame) -> Ranker:
        """`pairs` are the examples, as `example_pairs` gives them."""
        registry, index = builder.registry, builder.build(pairs)
        similarity = self._similarity(registry, pairs, index) if self.with_similarity else None
        return Ranker(index, self.trees, similarity)

    def _similarity(self, registry: pa.Table, pairs: pd.DataFrame, index: Index) -> Similarity:
        names, examples = names_of(registry), sample_examples(pairs)
        rows = pd.concat([names.assign(is_name=True), examples.assign(is_name=False)])
        rows["record"] = replacements_of(index.records["status"], index.links)[rows["record"]]
        rows = rows[rows["record"] >= 0].drop_duplicates(["record", "text"])
        rows = rows.sort_values("record", kind="stable")
        texts, record = rows["text"].tolist(), rows["record"].to_numpy()
        tfidf = build_tfidf_index(texts, record, rows["is_name"].to_numpy(), len(registry))
        vectors = self.encoder(texts, remember=True) if self.encoder else np.zeros(0, np.float32)
        return Similarity(tfidf, self.encoder, vectors)


def names_of(registry: pa.Table) -> pd.DataFrame:
    """A row of `record` and `text` for each name; a record's main name comes first."""
    columns = (registry[name].to_pylist() for name in ("name", "labels", "aliases", "acronyms"))
    rows = [
        (record, name[:MAX_CHARACTERS])
        for record, (main, *others) in enumerate(zip(*columns, strict=True))
        for name in chain([main], *others)
        if name
    ]
    return pd.DataFrame(rows, columns=["record", "text"]).astype({"record": int, "text": "str"})


def is_of_institutions(registry: pa.Table, pairs: pd.DataFrame) -> bool:
    """Whether most records are from ROR, OpenAlex or MAG, or are called universities and the like.

    Affiliations name those amid departments and addresses, where whole-string similarity adds time
    and little else. Records without names are judged by the examples.
    """
    columns = ["id", "name", "types", "in_wikipedia"]
    sample = registry.select(columns).to_pandas()[:: len(registry) // _SAMPLE + 1]
    is_public = sample["id"].map(canonical_id).str.startswith((ROR_PREFIX, OPENALEX_PREFIX))
    if (is_public | sample["in_wikipedia"] | (sample["types"].map(len) > 0)).mean() > 0.5:
        return True
    texts = sample["name"] if sample["name"].any() else pairs["text"][:: len(pairs) // _SAMPLE + 1]
    tokens = tokenize(texts.str[:MAX_CHARACTERS].tolist())
    is_academic = np.array([term_of(word) in _ACADEMIC for word in tokens.words], bool)
    return len(set(tokens.rows["string"][is_academic[tokens.rows["word"]]])) > len(texts) / 2
