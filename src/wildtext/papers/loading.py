"""A table of papers as a frame to count in: text in every cell, and one institution a row."""

import logging
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Literal, TypeAlias

import pandas as pd

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, read_columns
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.tables.answers import ANSWER_COLUMN, EDITED
from wildtext.matcher.tables.corrections import RENAMED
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
    """Ids are looked up in `matcher` or, if the table was edited, in the default model."""
    rows = _as_text(papers, ["paper", "match_id", *needed])
    # Two tables joined end to end have the second's header among their rows.
    rows = rows[(rows["paper"] != "paper") | (rows["match_id"] != "match_id")]
    if ((rows["paper"] == "") & (rows["match_id"] != "")).any():
        raise WildtextError(
            "a row with a match_id has no `paper`; copy it from the paper's other rows"
        )
    rows = rows[rows["paper"] != ""].drop_duplicates()
    rows, matcher = _revised(rows, matcher)
    rows = rows.reindex(columns=list(COUNTED_COLUMNS), fill_value="")
    rows = rows.fillna("").astype(str).reset_index(drop=True)
    rows["match_country"] = rows["match_country"].str.upper()
    # The roll-up crosses no border, but a person's top may.
    is_chosen = rows[ANSWER_COLUMN].str.endswith(f"top_source={EDITED}")
    rows["top_country"] = rows["match_country"].mask(is_chosen, "")
    return rows if matcher is None else _described(rows, matcher)


def _described(rows: pd.DataFrame, matcher: Matcher) -> pd.DataFrame:
    """With the registry's names and countries in place of the table's."""
    registry = matcher.registry.select(["id", "name", "country"]).to_pandas().set_index("id")
    registry["country"] = registry["country"].str.upper()
    written = rows["match_name"]
    for unit, field in product(["match", "top"], ["name", "country"]):
        column = f"{unit}_{field}"
        rows = rows.assign(**{column: rows[f"{unit}_id"].map(registry[field]).fillna(rows[column])})
    renamed = written[(written != "") & (written != rows["match_name"].str.strip())]
    if len(renamed):
        logger.warning(RENAMED, "the table", len(renamed), renamed.iloc[0][:60])
    return rows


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


def _revised(rows: pd.DataFrame, given: Matcher | None) -> tuple[pd.DataFrame, Matcher | None]:
    """The rows with their edits made, and the model that was used for that.

    Only the papers that an edit can have touched are gone through row by row.
    """
    # Rows with the same ids and answer are in the same state, so one of each is checked.
    compared_cells = rows.filter(["match_id", "top_id", ANSWER_COLUMN])
    group = compared_cells.groupby([*compared_cells]).ngroup()
    first = ~group.duplicated()
    states = map(_state, _records(compared_cells[first]))
    state = group.map(dict(zip(group[first], states, strict=True)))
    edited, unrecorded = state == "edited", state == "unrecorded"
    matcher, may_be_edited = given, unrecorded.any() and "affiliation" in rows
    if matcher is None and (edited.any() or may_be_edited or _has_two_names(rows[~edited])):
        matcher = _default_model(rows[~edited])
    if may_be_edited and matcher is None:
        logger.warning("some rows do not record their answer; if you edited them, give --model")
    related = rows["related_id"] != "" if "related_id" in rows else False
    touched = rows["paper"].isin(rows["paper"][(state != "as written") | related])
    if not touched.any():
        return rows, matcher
    unedited = _records(rows[~edited & ~unrecorded].drop_duplicates("match_id"))
    revision = Revision(_records(rows[touched]), matcher, unedited)
    revised = pd.DataFrame(revision.rows())
    if revision.unknown_ids and matcher is not None and (given or edited.any()):
        raise WildtextError(
            f"the table names {min(revision.unknown_ids)!r}, which the registry lacks"
        )
    if revision.unknown_ids:
        logger.warning(
            "%d edited id(s), such as %s, lack a name, country and top; give --model",
            *(len(revision.unknown_ids), min(revision.unknown_ids)),
        )
    return pd.concat([rows[~touched], revised]), matcher


def _state(cells: Cells) -> Literal["as written", "reformatted", "edited", "unrecorded"]:
    row = compared(cells)
    if row.answer is None:
        return "unrecorded" if cells["match_id"] else "as written"
    if row.has_new_ids or row.has_new_top:
        return "edited"
    return "as written" if cells["match_id"] == "|".join(row.answer.row_ids) else "reformatted"


def _has_two_names(rows: pd.DataFrame) -> bool:
    """Whether the rows of one id disagree on its name or country."""
    described = rows[rows["match_id"] != ""].filter(["match_id", "match_name", "match_country"])
    return bool(described.drop_duplicates()["match_id"].duplicated().any())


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
