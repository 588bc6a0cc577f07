"""Section 3.3 and Appendix B: the open set, closed test, validation and training sets.

Every draw is a seeded hash of a string or a label. So the partition does not depend on row
order, and a small change to the corpus moves few strings. The SQL here is DuckDB's.
"""

from typing import Self

import pyarrow.dataset as ds
from pydantic import Field, PositiveInt, model_validator

from wildtext.common.parameters import Parameters
from wildtext.corpus.engines.base import Engine


class Partitioning(Parameters):
    """Few-shot classes have under `few_below` strings, and many-shot ones over `many_above`."""

    open_share: float = Field(default=0.02, ge=0, le=0.5)
    test_share: float = Field(default=0.02, ge=0, lt=1)
    valid_share: float = Field(default=0.02, ge=0, lt=1)
    few_below: PositiveInt = 5
    many_above: PositiveInt = 20

    @model_validator(mode="after")
    def _subsets_do_not_overlap(self) -> Self:
        if self.few_below > self.many_above + 1:
            raise ValueError("few_below must not exceed many_above + 1")
        return self


def draw(purpose: str, seed: int, column: str) -> str:
    """SQL for a number in [0, 1] that only the purpose, the seed and the column's value decide."""
    return f"(md5_number_upper('{purpose} {seed} ' || {column}) / 2 ** 64)"


def draw_splits(
    engine: Engine, components: ds.Dataset, settings: Partitioning, seed: int
) -> ds.Dataset:
    """Give each kept string a split."""
    sql = f"""
        WITH filtered AS (SELECT text, label FROM components WHERE kept),
        open_classes AS (
            SELECT label FROM (SELECT DISTINCT label FROM filtered)
            QUALIFY row_number() OVER (ORDER BY {draw("open", seed, "label")}, label)
                    <= round({settings.open_share} * count(*) OVER ())),
        opened AS (
            SELECT text, label, if(label IN (FROM open_classes), 'open', 'train') AS split
            FROM filtered),
        tested AS ({hold_out("opened", "test", settings.test_share, seed)})
        {hold_out("tested", "valid", settings.valid_share, seed)}
    """
    return engine.query("splits", sql, components=components)


def hold_out(rows: str, split: str, share: float, seed: int) -> str:
    """Appendix B's steps 2 to 4, as SQL that moves some of the training `rows` to `split`.

    Step 2 takes the strings whose draw is under `share`. Step 3 takes each class's lowest draw
    in any case, and step 4 always leaves its highest, so a class of one stays in training.
    """
    return f"""
        SELECT text, label,
               if(split = 'train' AND (draw < {share} OR draw = lowest) AND draw < highest,
                  '{split}', split) AS split
        FROM (SELECT *, {draw(split, seed, "text")} AS draw FROM {rows})
        JOIN (SELECT label, min({draw(split, seed, "text")}) AS lowest,
                     max({draw(split, seed, "text")}) AS highest
              FROM {rows} WHERE split != 'test' GROUP BY label) USING (label)
    """


def add_subsets(engine: Engine, splits: ds.Dataset, settings: Partitioning) -> ds.Dataset:
    """Name each string's shot subset, by the size of its class over all splits."""
    sql = f"""
        SELECT text, label, split,
               CASE WHEN strings < {settings.few_below} THEN if(split = 'open', 'rare', 'few')
                    WHEN strings <= {settings.many_above} THEN 'medium'
                    ELSE if(split = 'open', 'frequent', 'many') END AS subset
        FROM splits
        JOIN (SELECT label, count(*) AS strings FROM splits GROUP BY label) USING (label)
        ORDER BY label, text, split
    """
    return engine.query("partition", sql, splits=splits)
