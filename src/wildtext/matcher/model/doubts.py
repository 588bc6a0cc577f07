"""Examples whose strings plainly name another institution than their label."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from wildtext.common.progress import progress
from wildtext.matcher.index.build import build_index
from wildtext.matcher.index.schema import Index
from wildtext.matcher.model.stored import DOUBTED
from wildtext.matcher.rerank.ranking import rank
from wildtext.matcher.rerank.reranker import Reranker
from wildtext.matcher.search.batches import in_parallel

_PLAINLY_NAMED, _UNNAMED = 0.9, 0.1
_CHUNK = 20_000

Named = dict[int, float]  # records and their confidences, surest first


def doubt_examples(
    registry: pa.Table, pairs: pd.DataFrame, reranker: Reranker
) -> tuple[pd.DataFrame, pa.Table]:
    """The pairs to learn from, and the others as rows of DOUBTED."""
    index = build_index(registry, pairs[:0])
    labels = pairs.groupby("text", sort=False)["record"].agg(list)
    doubts = [
        (text, record, *next(iter(named.items())))
        for text, records, named in zip(
            labels.index, labels, _read(index, reranker, labels.index.tolist()), strict=True
        )
        for record in records
        if _is_contradicted(index, record, records, named)
    ]
    text, record, rival, confidence = map(list, zip(*doubts, strict=True)) if doubts else [[]] * 4
    ids, names = (registry[column].to_numpy() for column in ("id", "name"))
    columns = [text, ids[record], names[record], ids[rival], names[rival], confidence]
    is_doubted = pd.MultiIndex.from_frame(pairs).isin(list(zip(text, record, strict=True)))
    return pairs[~is_doubted], pa.table(columns, schema=DOUBTED)


def _read(index: Index, reranker: Reranker, texts: list[str]) -> Iterator[Named]:
    for start in progress(range(0, len(texts), _CHUNK), "checking examples", unit=" batches"):
        chunk = texts[start : start + _CHUNK]
        yield from chain.from_iterable(in_parallel(partial(_named, index, reranker), chunk))


def _named(index: Index, reranker: Reranker, texts: Sequence[str]) -> list[Named]:
    ranking = rank(index, reranker, texts)
    order = ranking.surest_first()
    order = order[ranking.confidence[order] >= _UNNAMED]
    named: list[Named] = [{} for _ in texts]
    columns = ranking.candidates.string, ranking.candidates.record, ranking.confidence.astype(float)
    for string, record, confidence in zip(*(each[order].tolist() for each in columns), strict=True):
        named[string][record] = round(confidence, 4)
    return named


def _is_contradicted(index: Index, label: int, labels: list[int], named: Named) -> bool:
    """A label may well be a unit, parent or successor of what its string names. And of a record
    without a name, the registry can say nothing."""
    plain = {record for record, confidence in named.items() if confidence >= _PLAINLY_NAMED}
    if not plain or label in named or not plain.isdisjoint(labels):
        return False
    offsets, links = index.links
    linked = links["record"][offsets[label] : offsets[label + 1]]
    return bool(index.records["names"][label]) and not np.isin(list(named), linked).any()
