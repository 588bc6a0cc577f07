"""Examples whose strings clearly name another record than their label."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from wildtext.common.progress import progress
from wildtext.matcher.index.schema import Index
from wildtext.matcher.model.stored import DOUBTED
from wildtext.matcher.rerank.ranking import Ranker

_PLAINLY_NAMED, _UNNAMED = 0.9, 0.1
_CHUNK = 20_000

Named = dict[int, float]  # records and their confidences, surest first


def doubt_examples(
    registry: pa.Table, pairs: pd.DataFrame, ranker: Ranker
) -> tuple[pd.DataFrame, pa.Table]:
    """The pairs to learn from, and the others as rows of DOUBTED. `ranker` has no examples."""
    labels = pairs.groupby("text", sort=False)["record"].agg(list)
    doubts = [
        (text, record, *next(iter(named.items())))
        for text, records, named in zip(
            labels.index, labels, _named(ranker, labels.index.tolist()), strict=True
        )
        for record in records
        if _is_contradicted(ranker.index, record, records, named)
    ]
    text, record, rival, confidence = map(list, zip(*doubts, strict=True)) if doubts else [[]] * 4
    ids, names = (registry[column].to_numpy() for column in ("id", "name"))
    columns = [text, ids[record], names[record], ids[rival], names[rival], confidence]
    is_doubted = pd.MultiIndex.from_frame(pairs).isin(list(zip(text, record, strict=True)))
    return pairs[~is_doubted], pa.table(columns, schema=DOUBTED)


def _named(ranker: Ranker, texts: list[str]) -> Iterator[Named]:
    for start in progress(range(0, len(texts), _CHUNK), "checking examples", unit=" batches"):
        for shortlist in ranker.shortlists(texts[start : start + _CHUNK]):
            yield {record: round(chance, 4) for record, chance in shortlist if chance >= _UNNAMED}


def _is_contradicted(index: Index, label: int, labels: list[int], named: Named) -> bool:
    """The string surely names another record, which is no relative of the label.

    A label without a name is never doubted, since the string could not have named it.
    """
    plain = {record for record, confidence in named.items() if confidence >= _PLAINLY_NAMED}
    if not plain or label in named or not plain.isdisjoint(labels):
        return False
    offsets, links = index.links
    linked = links["record"][offsets[label] : offsets[label + 1]]
    return bool(index.records["names"][label]) and not np.isin(list(named), linked).any()
