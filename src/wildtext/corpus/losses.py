"""Accounts for every distinct string between ingest and the filtered corpus, each exactly once."""

import pandas as pd
import pyarrow.dataset as ds

from wildtext.corpus.engines.base import Engine

_EXAMPLES = 3
REASONS = {
    "min_letters": "Has fewer letters than cleaning.min_letters",
    "max_characters": "Is longer than cleaning.max_characters",
    "max_words": "Has more words than cleaning.max_words",
    "same_spelling": "Cleans to the same text as another string, and is merged with it",
    "no_majority": "Has several labels, and none with more than voting.majority of its mentions",
    "suspect": "Has a label that the audit doubts",
    "near_copy": "Contains, or is contained in, another string of its class; one of each such "
    "connected group is kept",
}
# DuckDB's SQL. `kept` is the string that stands for a merged one.
_LOST = """
    WITH spellings AS (SELECT DISTINCT text, cleaned, dropped_by FROM mentions),
    merged AS (
        SELECT cleaned, arg_min(text, (text != cleaned, text)) AS first FROM spellings
        WHERE dropped_by IS NULL GROUP BY cleaned HAVING count(*) > 1),
    survivors AS (SELECT label, component, text AS survivor FROM components WHERE kept)
    SELECT 1 AS step, dropped_by AS rule, text, NULL AS kept FROM spellings WHERE rule IS NOT NULL
    UNION ALL SELECT 2, 'same_spelling', text, cleaned
        FROM spellings JOIN merged USING (cleaned) WHERE text != first
    UNION ALL SELECT DISTINCT 3, rule, text, NULL FROM dropped
        WHERE rule IN ('no_majority', 'suspect')
    UNION ALL SELECT 4, 'near_copy', text, survivor
        FROM components JOIN survivors USING (label, component) WHERE NOT components.kept
"""
_STAGES = {1: "cleaned", 2: "cleaned", 3: "voted", 4: "filtered"}


def count_losses(
    engine: Engine, cleaned: ds.Dataset, dropped: ds.Dataset, components: ds.Dataset
) -> pd.DataFrame:
    """For each rule: the first stage of the funnel without its strings, their number, examples."""
    # The quotes also keep a spreadsheet from reading an example as a formula.
    sql = f"""
        SELECT step, rule, count(*) AS strings,
               arg_min(concat_ws(' → ', '“' || text || '”', '“' || kept || '”'),
                       md5(text), {_EXAMPLES})
        FROM ({_LOST}) GROUP BY step, rule ORDER BY step, rule
    """
    found = engine.query("losses", sql, mentions=cleaned, dropped=dropped, components=components)
    rows = [
        (_STAGES[step], rule, strings, _reason(rule), "\n".join(examples))
        for step, rule, strings, examples in map(dict.values, found.to_table().to_pylist())
    ]
    return pd.DataFrame(rows, columns=["stage", "rule", "strings", "reason", "examples"])


def _reason(rule: str) -> str:
    return REASONS.get(rule, f"Matches the pattern of cleaning.drop.{rule}")
