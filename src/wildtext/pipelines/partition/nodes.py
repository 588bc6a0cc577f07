from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow.dataset import Dataset

from wildtext.corpus import given_splits, open_sets, partition, summaries
from wildtext.corpus.engines.base import folder_of
from wildtext.corpus.engines.settings import Compute, start_engine


def split(
    components: Dataset,
    given: Dataset,
    settings: partition.Partitioning,
    seed: int,
    compute: Compute,
    workspace: Path,
) -> Path:
    """Keep the splits that came with the data, or else draw them."""
    engine = start_engine("local", compute, workspace)
    if given.count_rows():
        splits = given_splits.given_splits(engine, given)
    else:
        splits = partition.draw_splits(engine, components, settings, seed)
    return folder_of(partition.add_subsets(engine, splits, settings))


def mix_open_set(
    strings: Dataset, given: Dataset, seed: int, compute: Compute, workspace: Path
) -> Path:
    engine = start_engine("local", compute, workspace)
    if given.count_rows():
        return folder_of(given_splits.given_osc_mix(engine, given, strings))
    return folder_of(open_sets.osc_mix(engine, strings, seed))


def pair_open_set(
    strings: Dataset, given: Dataset, verification: open_sets.Verification, seed: int
) -> tuple[pa.Table, pa.Table]:
    if given.count_rows():
        return given_splits.given_pairs(given, "osv_valid"), given_splits.given_pairs(
            given, "osv_test"
        )
    return open_sets.osv_pairs(strings, verification.max_pairs, seed)


def summarise(
    mentions: Dataset,
    votes: Dataset,
    components: Dataset,
    strings: Dataset,
    compute: Compute,
    workspace: Path,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    engine = start_engine("local", compute, workspace)
    funnel = summaries.funnel(engine, mentions, votes, components, strings)
    return summaries.table3(engine, strings).to_pandas(), funnel.to_pandas()


def trace_examples(
    cleaned: Dataset,
    cleaned_multi: Dataset,
    components: Dataset,
    strings: Dataset,
    compute: Compute,
    workspace: Path,
) -> Path:
    engine = start_engine("local", compute, workspace)
    return folder_of(summaries.trace_examples(engine, cleaned, cleaned_multi, components, strings))
