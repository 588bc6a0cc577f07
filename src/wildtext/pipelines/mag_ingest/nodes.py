from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa

from wildtext.corpus.dumps.sample import Sample, write_sample
from wildtext.corpus.engines.base import folder_of
from wildtext.corpus.engines.settings import Compute, EngineName, start_engine
from wildtext.corpus.ingest import Ingest, ingest


def generate_sample(sample: Sample, seed: int) -> Callable[[Path], None]:
    return partial(write_sample, sample=sample, seed=seed)


def count_mentions(
    mentions: str | None,
    registry: str | None,
    sample: Path,
    settings: Ingest,
    engine: EngineName,
    compute: Compute,
    workspace: Path,
) -> dict[str, pa.Table | Path]:
    """Ingest the named source, or the generated sample if none is named."""
    found = ingest(start_engine(engine, compute, workspace), mentions or sample, registry, settings)
    return {
        "registry": found.registry,
        "institutions": found.institutions,
        "mentions": folder_of(found.mentions),
        "multi_mentions": folder_of(found.multi_mentions),
        "given_splits": folder_of(found.given),
        "rejects": folder_of(found.rejects),
        "ingest_summary": found.summary,
    }
