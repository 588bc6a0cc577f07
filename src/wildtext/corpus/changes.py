"""What a change of rule did to the corpus: strings gained, lost and relabelled."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.dataset as ds

from wildtext.corpus.engines.local import LocalEngine


@dataclass(frozen=True)
class Change:
    """Each example has a `text`, and its labels `before` and `after` (None where absent)."""

    count: int
    examples: list[dict[str, str | None]]


@dataclass(frozen=True)
class Changes:
    gained: Change
    lost: Change
    relabelled: Change


def compare_corpora(before: ds.Dataset, after: ds.Dataset, examples: int = 5) -> Changes:
    """Compare two versions of a table that has one `label` for each `text`, out of core."""
    sql = """
        SELECT text, earlier.label AS before, later.label AS after
        FROM earlier FULL JOIN later USING (text)
        WHERE earlier.label IS DISTINCT FROM later.label ORDER BY md5(text)
    """
    was_there, is_there = pc.field("before").is_valid(), pc.field("after").is_valid()
    with tempfile.TemporaryDirectory() as folder:
        changed = LocalEngine(Path(folder)).query("changes", sql, earlier=before, later=after)
        gained, lost, relabelled = (
            Change(changed.count_rows(kind), changed.head(examples, filter=kind).to_pylist())
            for kind in (~was_there, ~is_there, was_there & is_there)
        )
    return Changes(gained, lost, relabelled)
