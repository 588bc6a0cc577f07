"""Whole and fractional counts of papers, from the table of papers."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from wildtext.common.errors import WildtextError
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.tables.answers import ANSWER_COLUMN
from wildtext.papers.countries import address_countries, country_name
from wildtext.papers.loading import Papers, load_papers
from wildtext.papers.selection import Role, Selection, Years, whole_numbers
from wildtext.registry.ids import canonical_id

Level = Literal["institution", "top", "country"]

RANK_COLUMNS = ["id", "name", "country", "papers", "fractional", "citations"]
_UNIT = ["id", "name", "country"]
_LEVEL_COLUMNS = {"institution": [], "top": ["top_id"], "country": ["match_country"]}


def rank(
    papers: Papers,
    by: Level = "institution",
    partners_of: str | None = None,
    *,
    role: Role | None = None,
    years: Years | None = None,
    types: Sequence[str] | str = (),
    matcher: Matcher | None = None,
) -> pd.DataFrame:
    """Most papers first. `fractional` is the Leiden Ranking's count.

    With `partners_of`, an id or a name, only the papers shared with it count, and it is left out.
    `matcher` looks up the ids that a person has edited.
    """
    selection = Selection(role, years, types)
    return ranking(
        *credits(chosen_rows(papers, by, selection, matcher), by, partners_of, selection)
    )


def chosen_rows(
    papers: Papers, by: Level, selection: Selection, matcher: Matcher | None = None
) -> pd.DataFrame:
    if by not in _LEVEL_COLUMNS:
        raise WildtextError(f"cannot rank by {by!r}; choose institution, top or country")
    return selection.papers(load_papers(papers, matcher, [*_LEVEL_COLUMNS[by], *selection.columns]))


def ranking(credited: pd.DataFrame, left_out: str | None = None) -> pd.DataFrame:
    groups = credited.groupby(_UNIT)
    table = groups.agg(papers=("paper", "size"), fractional=("share", "sum")).round(9)
    table["citations"] = groups["citations"].sum(min_count=1).astype("Int64")
    order = table.reset_index().sort_values(
        ["papers", "fractional", "name", "id"], ascending=[False, False, True, True]
    )
    return order[order["id"] != left_out].reset_index(drop=True)


def credits(
    rows: pd.DataFrame,
    by: Level,
    partners_of: str | None = None,
    selection: Selection | None = None,
) -> tuple[pd.DataFrame, str | None]:
    """Each paper's units, with their `share` and its `citations`; and the id of `partners_of`."""
    credited = units(rows, by)
    credited["share"] = fractional_shares(rows, credited["id"])
    own_id = None
    if partners_of is not None:
        credited, own_id = _shared_with(partners_of, rows, credited, by)
    has_role = (selection or Selection()).has_role(rows)
    credited = credited[has_role[credited.index].to_numpy()]
    summed = credited.groupby(["paper", *_UNIT], as_index=False, sort=False)["share"].sum()
    citations = whole_numbers(rows["citations"]).groupby(rows["paper"]).max()
    return summed.assign(citations=summed["paper"].map(citations).astype(float)), own_id


def fractional_shares(rows: pd.DataFrame, ids: pd.Series) -> list[float]:
    """The share of its paper for each of `ids`, whose index names their rows.

    As in the Leiden Ranking, a paper is shared equally among its authors, and an author's share
    among their addresses. An address's share goes equally to the units that it names, and to
    nobody if it names none.
    """
    keys = rows[["paper", "affiliation"]].assign(author=whole_numbers(rows["author_position"]))
    address = keys.groupby([*keys.columns], dropna=False, sort=False).ngroup()
    shares = _address_shares(keys[~address.duplicated()].set_index(address.unique()))
    credited = pd.DataFrame({"address": address[ids.index].to_numpy(), "id": ids.to_numpy()})
    named = credited.groupby("address")["id"].transform("nunique")
    repeats = credited.groupby(["address", "id"])["id"].transform("size")
    return list(credited["address"].map(shares) / named / repeats)


def _address_shares(addresses: pd.DataFrame) -> pd.Series:
    paper, author = addresses["paper"], addresses["author"]
    is_untied = author.isna()
    has_untied = is_untied.groupby(paper).transform("any")
    # The addresses that the export ties to nobody go to the authors who have none. If all have
    # one, they count as one more author's.
    is_bare = ~is_untied & (addresses["affiliation"] == "")
    untied_authors = is_bare.groupby(paper).transform("sum").clip(lower=1) * has_untied
    own_authors = author.mask(is_bare & has_untied).groupby(paper).transform("nunique")
    authors = untied_authors.where(is_untied, 1) / (own_authors + untied_authors)
    return authors / addresses.groupby(["paper", "author"], dropna=False)["paper"].transform("size")


def units(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    """`paper, id, name, country` for what each row counts for, under the row's index."""
    matched = rows[rows["match_id"] != ""]
    names = _commonest(matched["match_id"], matched["match_name"])
    countries = _commonest(matched["match_id"], matched["match_country"])
    if by == "country":
        ids = _countries(rows, countries)
        names = {code: country_name(code) for code in ids.unique()}
        countries = {code: code for code in names}
    elif by == "top":
        ids = matched["top_id"].where(matched["top_id"] != "", matched["match_id"])
        ids = ids.map({id: id if id in names else canonical_id(id) for id in ids.unique()})
        names = _commonest(ids, matched["top_name"]) | names
        countries = _commonest(ids, matched["top_country"]) | countries
    else:
        ids = matched["match_id"]
    described = {"name": ids.map(names).fillna(ids), "country": ids.map(countries).fillna("")}
    found = {"paper": rows["paper"][ids.index], "id": ids, **described}
    return pd.DataFrame({k: v.to_numpy() for k, v in found.items()}, ids.index).astype(str)


def _countries(rows: pd.DataFrame, of_id: dict[str, str]) -> pd.Series:
    """The institution's country or, where nothing matched, those that the address prints."""
    own = rows["match_country"].where(rows["match_country"] != "", rows["match_id"].map(of_id))
    # A table from before `address_country` has only the addresses themselves.
    bare = rows["affiliation"][(rows["address_country"] == "") & (rows[ANSWER_COLUMN] == "")]
    printed = bare.map({text: address_countries(text) for text in bare.unique()})
    printed = printed.reindex(rows.index).fillna(rows["address_country"]).astype(str).str.upper()
    codes = own.where(own.fillna("") != "", printed).astype(str).str.split("|").explode()
    return codes[codes != ""]


def _commonest(ids: pd.Series, values: pd.Series) -> dict[str, str]:
    """Joined tables may come from two releases of a registry, and differ on an id's name."""
    pairs = pd.DataFrame({"id": ids, "value": values})[values != ""]
    counts = pairs.value_counts(sort=False).sort_values(kind="stable", ascending=False)
    return dict(reversed(counts.index.tolist()))


def _shared_with(
    wanted: str, rows: pd.DataFrame, credited: pd.DataFrame, by: Level
) -> tuple[pd.DataFrame, str]:
    levels = {level: units(rows, level) for level in dict.fromkeys([by, *_LEVEL_COLUMNS])}
    id = _find(pd.concat(levels.values()), wanted)
    level, found = next((k, v) for k, v in levels.items() if (v["id"] == id).any())
    own = found[found["id"] == id]
    shared = credited[credited["paper"].isin(own["paper"])].copy()
    if level != by:
        # Its own rows become one unit, so that it is never its own partner.
        shared.loc[shared.index.isin(own.index), _UNIT] = own[_UNIT].iloc[0].tolist()
    return shared, id


def _find(known: pd.DataFrame, wanted: str) -> str:
    """The id that a user means by an id or a name, at any level."""
    known, id = known.drop_duplicates("id"), canonical_id(wanted)
    for is_meant in (
        known["id"].isin([wanted, id]),
        known["id"].str.casefold() == id.casefold(),
        known["name"].str.casefold() == wanted.strip().casefold(),
    ):
        found = known[is_meant]
        if len(found) > 1:
            listed = " and ".join(f"{one.id} ({one.country})" for one in found[:5].itertuples())
            raise WildtextError(f"{wanted!r} is the name of {listed}; give one id")
        if len(found):
            return str(found["id"].iloc[0])
    raise WildtextError(f"no paper has {wanted!r}; give an id or a name from the ranking")
