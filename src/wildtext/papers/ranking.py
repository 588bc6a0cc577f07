"""Whole and fractional counts of papers, from the table of papers."""

from pathlib import Path
from typing import Literal, TypeAlias

import pandas as pd
import pycountry

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, read_columns
from wildtext.registry.ids import canonical_id, split_ids

Level = Literal["institution", "top", "country"]
Papers: TypeAlias = pd.DataFrame | Path | str

RANK_COLUMNS = ["id", "name", "country", "papers", "fractional"]
_REQUIRED = ("paper", "match_id")
_OPTIONAL = ("match_name", "match_country", "top_id", "top_name")


def rank(papers: Papers, by: Level = "institution", partners_of: str | None = None) -> pd.DataFrame:
    """Most papers first. A paper is shared equally among its institutions in `fractional`.

    With `partners_of`, an id or a name, only the papers shared with it count, and it is left out.
    """
    return ranking(*credits(papers, by, partners_of))


def ranking(credited: pd.DataFrame, left_out: str | None = None) -> pd.DataFrame:
    shares = 1 / credited.groupby("paper")["id"].transform("size")
    counts = credited.assign(share=shares).groupby(["id", "name", "country"], as_index=False)
    table = counts.agg(papers=("paper", "size"), fractional=("share", "sum"))
    table["fractional"] = table["fractional"].round(9)
    order = table.sort_values(
        ["papers", "fractional", "name", "id"], ascending=[False, False, True, True]
    )
    return order[order["id"] != left_out].reset_index(drop=True)


def credits(
    papers: Papers, by: Level, partners_of: str | None = None
) -> tuple[pd.DataFrame, str | None]:
    """`paper, id, name, country`, once for each paper and unit; and the id of `partners_of`."""
    if by not in ("institution", "top", "country"):
        raise WildtextError(f"cannot rank by {by!r}; choose institution, top or country")
    rows = _matched_rows(papers, by)
    credited = _units(rows, by)
    if partners_of is None:
        return credited.drop_duplicates(["paper", "id"]), None
    for level in dict.fromkeys([by, "institution", "top", "country"]):
        units = credited if level == by else _units(rows, level)
        if (id := _find(units, partners_of)) is not None:
            own = units.index[units["id"] == id]
            shared = credited[credited["paper"].isin(rows.loc[own, "paper"])]
            if level != by:
                # Its own rows become one unit, so that it is never its own partner.
                shared.loc[shared.index.intersection(own), ["id", "name", "country"]] = units.loc[
                    own[0], ["id", "name", "country"]
                ].tolist()
            return shared.drop_duplicates(["paper", "id"]), id
    raise WildtextError(f"no paper has {partners_of!r}; give an id or a name from the ranking")


def _matched_rows(papers: Papers, by: Level) -> pd.DataFrame:
    """One id a row, however a person has edited the table."""
    needed = [*_REQUIRED, *{"top": ["top_id"], "country": ["match_country"]}.get(by, [])]
    names = [*_REQUIRED, *_OPTIONAL]
    if not isinstance(papers, pd.DataFrame):
        wanted = [Column(name, usual=[name], required=False) for name in names]
        papers = read_columns(papers, *wanted).to_pandas()
    if missing := [name for name in needed if name not in papers]:
        raise WildtextError(
            f"the table has no column {missing[0]!r}; rank what `wildtext papers` writes"
        )
    rows = papers.reindex(columns=names).astype("string").fillna("").astype(str).drop_duplicates()
    rows = rows.apply(lambda column: column.str.strip())
    ids = {
        cell: [id for id in split_ids(cell) if id.lower() != "none"]
        for cell in rows["match_id"].unique()
    }
    rows = rows.assign(match_id=rows["match_id"].map(ids)).explode("match_id", ignore_index=True)
    rows = rows.dropna(subset="match_id").astype(str)
    if (rows["paper"] == "").any():
        raise WildtextError(
            "a row with a match_id has no `paper`; copy it from the paper's other rows"
        )
    rows = _without_stale_cells(rows)
    tops = {cell: canonical_id(cell) for cell in rows["top_id"].unique()}
    return rows.assign(
        top_id=rows["top_id"].map(tops), match_country=rows["match_country"].str.upper()
    )


def _without_stale_cells(rows: pd.DataFrame) -> pd.DataFrame:
    """Where only an id was edited, the row's name, country and top are still the old id's.

    That shows where the table has the new id under another name, and the name with another id.
    """
    ids, names = rows["match_id"], rows["match_name"]
    is_shared = ids.groupby(names).transform("nunique") > 1
    is_stale = (names != "") & is_shared & (names != ids.map(_usual(ids, names)))
    fresh = rows[~is_stale].drop_duplicates("match_id").set_index("match_id")
    rows = rows.copy()
    for column in _OPTIONAL:
        rows.loc[is_stale, column] = ids[is_stale].map(fresh[column])
    return rows


def _units(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    names = _usual(rows["match_id"], rows["match_name"])
    countries = _usual(rows["match_id"], rows["match_country"])
    if by == "country":
        ids = rows["match_country"].where(
            rows["match_country"] != "", rows["match_id"].map(countries)
        )
        ids = ids.dropna()
        names = {code: country_name(code) for code in ids.unique()}
        countries = {code: code for code in names}
    elif by == "top":
        ids = rows["top_id"].where(rows["top_id"] != "", rows["match_id"])
        names = _usual(rows["top_id"], rows["top_name"]) | names
        countries = _usual(ids, rows["match_country"]) | countries
    else:
        ids = rows["match_id"]
    columns = {
        "id": ids,
        "name": ids.map(names).fillna(ids),
        "country": ids.map(countries).fillna(""),
    }
    return pd.DataFrame({"paper": rows["paper"][ids.index], **columns}).astype(str)


def _usual(ids: pd.Series, values: pd.Series) -> dict[str, str]:
    """The commonest value of each id, since a person who edits an id may leave its name."""
    pairs = pd.DataFrame({"id": ids, "value": values})[values != ""]
    counts = pairs.value_counts(sort=False).sort_values(kind="stable", ascending=False)
    return dict(reversed(counts.index.tolist()))


def _find(units: pd.DataFrame, wanted: str) -> str | None:
    known = units.drop_duplicates("id")
    for column, text in ("id", canonical_id(wanted)), ("name", wanted.strip()):
        found = known["id"][known[column].str.casefold() == text.casefold()].tolist()
        if len(found) > 1:
            raise WildtextError(f"{wanted!r} is the name of {' and '.join(found[:5])}; give one id")
        if found:
            return str(found[0])
    return None


def country_name(code: str) -> str:
    country = pycountry.countries.get(alpha_2=code)
    return code if country is None else str(getattr(country, "common_name", country.name))
