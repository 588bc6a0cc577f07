"""Splits and pairs that came with the data. Their strings are rewritten, but none is dropped."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from wildtext.corpus.cleaning import CleaningRules, rewrite
from wildtext.corpus.engines.base import Engine
from wildtext.corpus.open_sets import OPEN_SUBSET, PAIRS


def clean_given(batch: pa.RecordBatch, rules: CleaningRules) -> pa.RecordBatch:
    for column in ("text", "other"):
        cleaned = rewrite(batch[column].fill_null(""), rules)
        batch = batch.set_column(batch.schema.get_field_index(column), column, cleaned)
    return batch


def given_splits(engine: Engine, given: ds.Dataset) -> ds.Dataset:
    sql = """
        SELECT text, label, if(role = 'osc', 'open', role) AS split FROM given
        WHERE role IN ('train', 'valid', 'test') OR (role = 'osc' AND flag)
    """
    return engine.query("splits", sql, given=given)


def given_osc_mix(engine: Engine, given: ds.Dataset, partition: ds.Dataset) -> ds.Dataset:
    sql = f"""
        SELECT text, label, flag AS is_open, coalesce(subset, 'rare') AS subset FROM given
        LEFT JOIN (SELECT DISTINCT label, {OPEN_SUBSET} AS subset FROM strings) USING (label)
        WHERE role = 'osc' ORDER BY label, text
    """
    return engine.query("osc_test", sql, given=given, strings=partition)


def given_pairs(given: ds.Dataset, role: str) -> pa.Table:
    rows = given.to_table(["text", "other", "flag"], pc.field("role") == role)
    return rows.rename_columns(PAIRS.names).cast(PAIRS)
