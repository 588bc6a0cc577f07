import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow.dataset import Dataset

from wildtext.corpus import given_splits, open_sets, partition, summaries
from wildtext.corpus.cleaning import CleaningRules
from wildtext.corpus.engines.base import folder_of
from wildtext.corpus.engines.settings import Compute, start_engine
from wildtext.corpus.losses import count_losses
from wildtext.corpus.raw_strings import RULES_FILE


def split(
    components: Dataset,
    given: Dataset,
    rewriting: dict | None,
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
    folder = folder_of(partition.add_subsets(engine, splits, settings))
    # The file enters the digest, so the default rules write none: an unchanged partition must
    # keep the digest that its stored models name.
    if rewriting not in (None, CleaningRules().rewriting()):
        (folder / RULES_FILE).write_text(json.dumps(rewriting))
    return folder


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
        valid, test = (given_splits.given_pairs(given, role) for role in ("osv_valid", "osv_test"))
        return valid, test
    return open_sets.osv_pairs(strings, verification.max_pairs, seed)


def summarise(
    cleaned: Dataset,
    votes: Dataset,
    dropped: Dataset,
    components: Dataset,
    strings: Dataset,
    compute: Compute,
    workspace: Path,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    engine = start_engine("local", compute, workspace)
    return (
        summaries.table3(engine, strings).to_pandas(),
        summaries.funnel(engine, cleaned, votes, components, strings).to_pandas(),
        count_losses(engine, cleaned, dropped, components),
    )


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
