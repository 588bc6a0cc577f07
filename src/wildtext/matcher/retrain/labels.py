"""Bring the training labels to one convention, and excuse what their makers could not know.

The labelled sets were made at different times under different rules. Scores are always reported
against the labels as given; this only shapes what the chooser learns.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.matcher.choose.chooser import LabelledCandidates
from wildtext.matcher.choose.rivals import rivals
from wildtext.matcher.compiled.arrays import Indices, Rows, groups_of

MADE_UP = "made up"


def creation_dates(registry: pa.Table) -> np.ndarray:
    """ISO dates; empty where the record has none."""
    found = pc.extract_regex(registry["record"], r'"created":\{"date":"(?P<date>[\d-]+)"')
    return np.array(pc.struct_field(found, "date").fill_null("").to_pylist())


def curate(
    lesson: LabelledCandidates, strings: pd.DataFrame, registry: pa.Table
) -> LabelledCandidates:
    """The lesson with corrected truth, and no weight on the excused candidates."""
    field = lesson.features.shortlists
    string, record = groups_of(field.offsets), field.rows["record"]
    column = dict(zip(lesson.features.names, lesson.features.values.T, strict=True))
    truth = lesson.truth | _mistaken_namesakes(column, string, record, strings, registry)

    # One run of words names one institution: the one that explains most of it.
    explained = np.where(truth & (field.rows["first"] >= 0), 1 + column["near"], 0)
    among_true = rivals(field, explained.astype(np.float32))
    truth &= explained >= among_true["containing"]

    too_new = creation_dates(registry)[record] > strings["labelled_on"].to_numpy(str)[string]
    plainly_named = (
        (column["score"] > 0.7) & (column["flaws"] == 0) & (among_true["overlapping"] == 0)
    )
    unlisted = plainly_named & ~strings["complete"].to_numpy(bool)[string]
    # Some strings have no label although they spell out an institution, mostly in other scripts.
    spelt_out = (
        (column["flaws"] == 0) & (column["named_score"] > 0.8) & (column["name_has_head"] > 0)
    )
    spelt_out &= (column["name_specific"] > 0.4) & (column["country_differs"] == 0)
    skipped = (strings["ids"].map(len).eq(0) & strings["source"].ne(MADE_UP)).to_numpy()[string]
    excused = ~truth & (too_new & (column["score"] > 0.7) | unlisted | skipped & spelt_out)
    return replace(lesson, truth=truth, weight=lesson.weight * ~excused)


def _mistaken_namesakes(
    column: dict[str, Rows],
    string: Indices,
    record: Indices,
    strings: pd.DataFrame,
    registry: pa.Table,
) -> Rows:
    """Candidates in the string's country, where the label is their namesake in another."""
    columns = ("id", "name", "acronyms", "country")
    records = registry.select(columns).to_pylist()
    by_id = {each["id"]: each for each in records}
    at_home = np.flatnonzero((column["country_agrees"] == 1) & (column["flaws"] == 0))
    countries = pd.Series([records[each]["country"] for each in record[at_home]])
    named_countries = countries.groupby(string[at_home]).agg(set)
    labels, found = strings["ids"].tolist(), np.zeros(len(record), bool)
    for candidate in at_home[column["score"][at_home] > 0.55]:
        own = records[record[candidate]]
        labelled = [by_id[id] for id in labels[string[candidate]] if id in by_id]
        found[candidate] = any(
            other["country"] not in named_countries[string[candidate]]
            and {own["name"], *own["acronyms"]} & {other["name"], *other["acronyms"]}
            for other in labelled
        )
    return found
