"""What counts under each leading institution, for its research office to check and change."""

import io
from typing import NamedTuple

import pandas as pd

from wildtext.common.tables.sinks import delimited_sink
from wildtext.matcher.tables.answers import ANSWER_COLUMN, BY_A_PERSON, Answer
from wildtext.papers.hierarchy import AUTOMATIC
from wildtext.papers.ranking import units

_TOPS_COLUMNS = ["id", "top_id", "name", "linked_id", "linked_name", "counted", "not_counted"]


class Unit(NamedTuple):
    """A related unit's papers are `counted` if they name the university, so it can have both."""

    id: str
    name: str
    counted: int
    not_counted: int


class Members(NamedTuple):
    id: str
    name: str
    units: list[Unit]


def members_of(rows: pd.DataFrame, leading: pd.DataFrame) -> list[Members]:
    matched = rows[rows["match_id"] != ""].assign(top=units(rows, "top")["id"])
    matched = matched[["paper", "match_id", "match_name", "top", "related_id"]].drop_duplicates()
    related = matched.assign(related=matched["related_id"].str.split("|")).explode("related")
    names = dict(zip(matched["match_id"], matched["match_name"], strict=True))
    members = []
    for id, name in leading[["id", "name"]].itertuples(index=False):
        own = matched[matched["top"] == id]
        apart = related[(related["related"] == id) & ~related["paper"].isin(own["paper"])]
        counted, not_counted = (
            part.groupby("match_id")["paper"].nunique().to_dict() for part in (own, apart)
        )
        listed = [
            Unit(unit, names[unit], counted.get(unit, 0), not_counted.get(unit, 0))
            for unit in sorted({*counted, *not_counted} - {id})
        ]
        listed.sort(key=lambda unit: -unit.counted - unit.not_counted)
        members += [Members(id, name, listed)] if listed else []
    return members


def tops_file(rows: pd.DataFrame, members: list[Members]) -> str:
    """A table for `--tops` that changes nothing until it is edited, and keeps earlier choices."""
    chosen = {
        row["match_id"]: (row["top_id"], row["match_name"])
        for row in rows.drop_duplicates(["match_id", "top_id"]).to_dict("records")
        if (answer := Answer.parse(row[ANSWER_COLUMN])) and answer.top_source in BY_A_PERSON
    }
    lines = [(id, top, name, "", "", None, None) for id, (top, name) in chosen.items()]
    file = io.BytesIO()
    with delimited_sink(file, _TOPS_COLUMNS, ",") as write:
        write(lines)
        write(
            (unit.id, AUTOMATIC, unit.name, top.id, top.name, unit.counted, unit.not_counted)
            for top in members
            for unit in top.units
            if unit.id not in chosen
        )
    return file.getvalue().decode()
