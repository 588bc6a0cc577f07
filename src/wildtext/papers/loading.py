"""A table of papers as a frame to count in: text in every cell, and one institution a row."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, read_columns
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.tables.answers import ANSWER_COLUMN
from wildtext.matcher.tables.decisions import record_name
from wildtext.papers.edits import Cells, Revision, compared

logger = logging.getLogger(__name__)

Papers: TypeAlias = pd.DataFrame | Path | str

COUNTED_COLUMNS = (
    *("paper", "year", "author_position", "affiliation", "status"),
    *("match_id", "match_name", "match_country", "match_confidence", "top_id", "top_name"),
    *("corresponding", "address_country", "document_type", "citations"),
    *("related_id", "ror_release", ANSWER_COLUMN),
)


def load_papers(
    papers: Papers, matcher: Matcher | None = None, needed: Sequence[str] = ()
) -> pd.DataFrame:
    """Edited ids are looked up in `matcher`, or else in the default model if there is one."""
    rows = _as_text(papers, ["paper", "match_id", *needed])
    # Two tables joined end to end have the second's header among their rows.
    rows = rows[(rows["paper"] != "paper") | (rows["match_id"] != "match_id")]
    if ((rows["paper"] == "") & (rows["match_id"] != "")).any():
        raise WildtextError(
            "a row with a match_id has no `paper`; copy it from the paper's other rows"
        )
    rows = rows[rows["paper"] != ""].drop_duplicates()
    rows = _revised(rows, matcher).reindex(columns=list(COUNTED_COLUMNS), fill_value="")
    rows = rows.fillna("").astype(str)
    return rows.assign(match_country=rows["match_country"].str.upper()).reset_index(drop=True)


def _as_text(papers: Papers, needed: list[str]) -> pd.DataFrame:
    if not isinstance(papers, pd.DataFrame):
        wanted = [Column(name, usual=[name], required=False) for name in COUNTED_COLUMNS]
        papers = read_columns(papers, *wanted).to_pandas()
    if missing := [name for name in needed if name not in papers]:
        raise WildtextError(
            f"the table has no column {missing[0]!r}; rank what `wildtext papers` writes"
        )
    rows = papers[[name for name in COUNTED_COLUMNS if name in papers]].reset_index(drop=True)
    rows = rows.astype("string").fillna("").astype(str)
    return rows.apply(lambda column: column.str.strip()) if len(rows) else rows


def _revised(rows: pd.DataFrame, given: Matcher | None) -> pd.DataFrame:
    """Only the papers that an edit can have touched are gone through row by row."""
    answers = rows.groupby([c for c in ("match_id", "top_id", ANSWER_COLUMN) if c in rows]).ngroup()
    first = ~answers.duplicated()
    compare = [name for name in rows if name != "match_confidence"]
    checked = [compared(cells) for cells in _records(rows.loc[first, compare])]
    is_edited = [row.has_new_ids or row.has_new_top for row in checked]
    is_unrecorded = [row.answer is None and bool(row.cells["match_id"]) for row in checked]
    is_reformatted = [
        row.answer is not None and row.cells["match_id"] != "|".join(row.answer.row_ids)
        for row in checked
    ]
    edited, unrecorded, reformatted = (
        answers.isin(answers[first][flags]) for flags in (is_edited, is_unrecorded, is_reformatted)
    )
    matcher = given
    if matcher is None and (edited.any() or (unrecorded.any() and "affiliation" in rows)):
        matcher = _default_model(rows[~edited])
    if unrecorded.any() and "affiliation" in rows and matcher is None:
        logger.warning("some rows do not record their answer; if you edited them, give --model")
    related = rows["related_id"] != "" if "related_id" in rows else False
    touched = rows["paper"].isin(rows["paper"][edited | unrecorded | reformatted | related])
    if not touched.any():
        return rows
    unedited = _records(rows[~edited & ~unrecorded].drop_duplicates("match_id"))
    revision = Revision(_records(rows[touched]), matcher, unedited)
    revised = pd.DataFrame(revision.rows())
    if revision.unknown_ids and given is not None:
        raise WildtextError(
            f"the table names {min(revision.unknown_ids)!r}, which the registry lacks"
        )
    if revision.unknown_ids:
        logger.warning(
            "%d edited id(s), such as %s, lack a name, country and top; give --model",
            *(len(revision.unknown_ids), min(revision.unknown_ids)),
        )
    return pd.concat([rows[~touched], revised])


def _default_model(rows: pd.DataFrame) -> Matcher | None:
    """None if there is none, or if the rows are from another registry."""
    try:
        matcher = Matcher.load()
    except WildtextError:
        return None
    named = rows.reindex(columns=["match_id", "match_name"]).query("match_id != ''")
    sample = named.drop_duplicates()[:100]
    agrees = [record_name(matcher, id) == name for id, name in sample.itertuples(index=False)]
    return matcher if 2 * sum(agrees) >= len(agrees) else None


def _records(rows: pd.DataFrame) -> list[Cells]:
    columns = [rows[name].tolist() for name in rows]
    return [dict(zip(rows.columns, cells, strict=True)) for cells in zip(*columns, strict=True)]
