"""What every training node makes of its tables and parameters."""

from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow.dataset as ds

from wildtext.common.parameters import Parameters
from wildtext.common.training.examples import Examples, Texts, Validation
from wildtext.corpus.cleaning import CleaningRules
from wildtext.corpus.raw_strings import stored_rules

# Enough to tell settings apart to about half a point.
MAX_VALIDATION = 10_000

Settings = TypeVar("Settings", bound=Parameters)


def training_examples(partition: ds.Dataset) -> Examples:
    return Examples.of(partition.to_batches(["text", "label"], filter=ds.field("split") == "train"))


def raw_texts(mentions: ds.Dataset, multi_mentions: ds.Dataset) -> Texts:
    """Every string that was read, before any was cleaned, voted out, filtered or held out."""
    batches = chain(mentions.to_batches(["text"]), multi_mentions.to_batches(["text"]))
    return Texts(text for batch in batches for text in batch["text"].to_pylist())


def corpus_rules(partition: ds.Dataset) -> CleaningRules:
    """The rules that cleaned the corpus, which need not be those of this run's parameters."""
    return stored_rules(Path(partition.files[0]).parent)


def validation_set(partition: ds.Dataset) -> Validation:
    rows = partition.to_table(["text", "label"], filter=ds.field("split") == "valid")
    rows = rows.take(np.random.default_rng(0).permutation(len(rows))[:MAX_VALIDATION])
    return Validation(rows["text"].to_pylist(), rows["label"].to_pylist())


def seeded(settings: Settings, seed: int) -> Settings:
    """Add the run's seed to every seed in these settings."""
    changes: dict[str, object] = {}
    for name, value in settings:
        if name == "seed":
            changes[name] = value + seed
        elif isinstance(value, Parameters):
            changes[name] = seeded(value, seed)
    return settings.model_copy(update=changes)
