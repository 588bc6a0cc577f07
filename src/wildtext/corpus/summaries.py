"""Table 3, the funnel from mentions to splits, and each raw string's split."""

import pyarrow as pa
import pyarrow.dataset as ds

from wildtext.corpus.engines.base import Engine

_SPLITS = "['train', 'valid', 'test', 'open']"
_SUBSETS = "['many', 'frequent', 'medium', 'few', 'rare', 'overall']"
_COUNTS = "count(DISTINCT label) AS classes"


def table3(engine: Engine, partition: ds.Dataset) -> pa.Table:
    """Classes and strings by split and subset."""
    sql = f"""
        FROM (SELECT split, coalesce(subset, 'overall') AS subset, {_COUNTS}, count(*) AS strings
              FROM strings GROUP BY GROUPING SETS ((split, subset), (split)))
        ORDER BY list_position({_SPLITS}, split), list_position({_SUBSETS}, subset)
    """
    return engine.query("table3", sql, strings=partition).to_table()


def funnel(
    engine: Engine,
    mentions: ds.Dataset,
    votes: ds.Dataset,
    components: ds.Dataset,
    partition: ds.Dataset,
) -> pa.Table:
    """Distinct strings and classes after each stage, and in each split."""
    stages = {
        "ingested": "count(DISTINCT text), count(DISTINCT id) FROM mentions",
        "cleaned": f"count(DISTINCT text), {_COUNTS} FROM votes",
        "voted": f"count(*), {_COUNTS} FROM components",
        "filtered": f"count(*), {_COUNTS} FROM components WHERE kept",
        **{
            split: f"count(*), {_COUNTS} FROM strings WHERE split = '{split}'"
            for split in ("train", "valid", "test", "open")
        },
    }
    tables = {"mentions": mentions, "votes": votes, "components": components, "strings": partition}
    rows = [
        engine.query("funnel", f"SELECT '{stage}', {counts}", **tables)
        .to_table()
        .rename_columns(["stage", "strings", "classes"])
        for stage, counts in stages.items()
    ]
    return pa.concat_tables(rows)


def trace_examples(
    engine: Engine,
    cleaned: ds.Dataset,
    cleaned_multi: ds.Dataset,
    components: ds.Dataset,
    partition: ds.Dataset,
) -> ds.Dataset:
    """Every raw labelled string, with the split that it or its component's survivor is in.

    A model that learns from raw strings can so leave out test strings and their near-copies.
    """
    sql = """
        WITH placed AS (SELECT text, min(split) AS split FROM strings GROUP BY text),
        survivors AS (
            SELECT label, component, split FROM components JOIN placed USING (text) WHERE kept),
        near_copies AS (SELECT text, split FROM components JOIN survivors USING (label, component)),
        raw AS (SELECT text, [id] AS ids, count, cleaned FROM single
                UNION ALL SELECT text, ids, count, cleaned FROM multi)
        SELECT raw.*, coalesce(placed.split, near_copies.split) AS split FROM raw
        LEFT JOIN placed ON placed.text = cleaned
        LEFT JOIN near_copies ON near_copies.text = cleaned
        ORDER BY raw.text, ids
    """
    tables = {"single": cleaned, "multi": cleaned_multi, "components": components}
    return engine.query("examples", sql, strings=partition, **tables)
