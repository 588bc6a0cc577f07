"""Section 3.1: clean every mention, score each string's labels, and keep the majority's."""

from functools import partial

import pyarrow as pa
import pyarrow.dataset as ds
from pydantic import Field

from wildtext.common.errors import WildtextError
from wildtext.common.parameters import Parameters
from wildtext.corpus.cleaning import CleaningRules, clean_batch
from wildtext.corpus.engines.base import Engine


class Voting(Parameters):
    """A label wins with a confidence strictly above `majority`."""

    majority: float = Field(default=0.5, ge=0.5, lt=1)


class Auditing(Parameters):
    """If `enabled`, a string is dropped whose label is wrong with a chance `above` this."""

    enabled: bool = False
    above: float = Field(default=0.5, ge=0, le=1)


def clean(engine: Engine, name: str, table: ds.Dataset, rules: CleaningRules) -> ds.Dataset:
    """Every row of `table`, with the columns `cleaned` and `dropped_by`."""
    schema = pa.schema([*table.schema, ("cleaned", pa.string()), ("dropped_by", pa.string())])
    return engine.map_batches(name, partial(clean_batch, rules=rules), table, schema)


def confidence_scores(engine: Engine, cleaned: ds.Dataset) -> ds.Dataset:
    """confidence(b, i) = N_bi / sum_j N_bj, beside the highest that the string b has."""
    sql = """
        WITH tallies AS (
            SELECT cleaned AS text, id AS label, CAST(sum(count) AS BIGINT) AS count
            FROM mentions WHERE dropped_by IS NULL GROUP BY cleaned, id)
        SELECT text, label, count,
               count / sum(count) OVER string AS confidence,
               max(count) OVER string / sum(count) OVER string AS top_confidence
        FROM tallies WINDOW string AS (PARTITION BY text)
    """
    return engine.query("votes", sql, mentions=cleaned)


def majority_vote(engine: Engine, votes: ds.Dataset, voting: Voting) -> ds.Dataset:
    """One row for each string that has a winner, class by class."""
    sql = f"""
        SELECT text, label, count, confidence FROM votes
        WHERE confidence > {_double(voting.majority)} ORDER BY label, text
    """
    voted = engine.query("voted", sql, votes=votes)
    if voted.count_rows() == 0:
        cause = "no string has a majority" if votes.count_rows() else "cleaning drops every string"
        raise WildtextError(f"the corpus is empty: {cause}")
    return voted


def dropped_strings(
    engine: Engine, cleaned: ds.Dataset, votes: ds.Dataset, voting: Voting
) -> ds.Dataset:
    """All that cleaning and voting leave out, each with the rule that dropped it."""
    majority = _double(voting.majority)
    sql = f"""
        SELECT text, id AS label, count, dropped_by AS rule
        FROM mentions WHERE dropped_by IS NOT NULL
        UNION ALL
        SELECT text, label, count,
               CASE WHEN top_confidence > {majority} THEN 'outvoted' ELSE 'no_majority' END
        FROM votes WHERE confidence <= {majority}
        ORDER BY rule, text, label
    """
    return engine.query("dropped", sql, mentions=cleaned, votes=votes)


def drop_suspects(
    engine: Engine, voted: ds.Dataset, dropped: ds.Dataset, issues: ds.Dataset
) -> tuple[ds.Dataset, ds.Dataset]:
    """Move the strings that the audit doubts from `voted` to `dropped`."""
    trusted = "SELECT * FROM voted WHERE text NOT IN (SELECT text FROM issues) ORDER BY label, text"
    others = """
        SELECT text, label, count, rule FROM dropped
        UNION ALL SELECT text, label, count, 'suspect' FROM issues
        ORDER BY rule, text, label
    """
    return (
        engine.query("trusted", trusted, voted=voted, issues=issues),
        engine.query("dropped_or_suspect", others, dropped=dropped, issues=issues),
    )


def _double(number: float) -> str:
    return f"CAST('{number!r}' AS DOUBLE)"
