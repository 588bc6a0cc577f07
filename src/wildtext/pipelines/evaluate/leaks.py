"""Held-out strings that some model has learnt from, which no model is scored on."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.dataset import Dataset

from wildtext.matcher.rerank.seen import was_seen

_SPLIT = pc.field("split")


def find_leaks(partition: Dataset, examples: Dataset) -> pd.DataFrame:
    """The columns are `text`, `split` and `found_in`."""
    held_out = partition.to_table(["text", "split"], _SPLIT != "train").to_pandas()
    texts = pa.array(held_out["text"], pa.string())
    # Only splits that came with the data can overlap.
    trained = partition.to_table(["text"], (_SPLIT == "train") & pc.field("text").isin(texts))
    # The owner's rules may have rewritten a string, so its raw forms are looked up too.
    raw = examples.to_table(["text", "cleaned"], pc.field("cleaned").isin(texts)).to_pandas()
    in_trees = held_out["text"].isin(raw["cleaned"][was_seen(raw["text"])])
    found = {
        "the training set": held_out["text"].isin(trained["text"].to_pylist()),
        "the shipped trees": in_trees | was_seen(held_out["text"]),
    }
    leaks = pd.concat(held_out[rows].assign(found_in=place) for place, rows in found.items())
    return leaks.drop_duplicates(["text", "split"]).sort_values(["split", "text"])
