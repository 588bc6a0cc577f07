"""One self-contained page about a table of papers."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from wildtext.common.pages import render
from wildtext.common.storage import replacing_file
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.text.inputs import correction_key
from wildtext.papers.loading import Papers, load_papers
from wildtext.papers.members import members_of, tops_file
from wildtext.papers.network import graph_of
from wildtext.papers.ranking import credits, ranking

_NEEDED = ("year", "affiliation", "match_name", "match_country", "top_id", "top_name")
_LEADING = 20
_IN_TREND = 5
_IN_NETWORK = 36
_MOST_LINKS = 150
_MOST_YEARS = 60
_UNMATCHED = 25


def write_report(
    papers: Papers,
    path: Path | str,
    damage: Sequence[str] | None = None,
    *,
    skipped: Sequence[str] | None = None,
    merges: Sequence[tuple[str, str, str]] | None = None,
    matcher: Matcher | None = None,
) -> None:
    """`damage`, `skipped` and `merges` default to the `attrs` of a frame from `match_papers`."""
    notes = papers.attrs if isinstance(papers, pd.DataFrame) else {}
    rows = load_papers(papers, matcher, _NEEDED)
    tops, countries = credits(rows, "top")[0], credits(rows, "country")[0]
    institutions = ranking(tops)
    members = members_of(rows, institutions[:_LEADING])
    page = render(
        "wildtext.papers",
        "report.html",
        releases=sorted({*rows["ror_release"].unique()} - {""}),
        coverage=_coverage(rows),
        institutions=institutions[:_LEADING].to_dict("records"),
        institution_count=len(institutions),
        countries=ranking(countries)[:_LEADING].to_dict("records"),
        country_count=countries["id"].nunique(),
        members=members,
        tops_file=tops_file(rows, members),
        trend=_trend(rows, tops, institutions[:_IN_TREND]),
        network=_ring(graph_of(tops, among=_IN_NETWORK)),
        unmatched=_unmatched(rows),
        damage=damage or notes.get("damage", []),
        skipped=skipped or notes.get("skipped", []),
        merges=merges or notes.get("merges", []),
    )
    with replacing_file(Path(path)) as draft:
        draft.write_text(page, encoding="utf-8")


def _coverage(rows: pd.DataFrame) -> dict[str, int]:
    addressed = rows[rows["affiliation"] != ""]
    is_matched = addressed["match_id"] != ""
    by_paper = is_matched.groupby(addressed["paper"]).agg(["all", "any"])
    return {
        "papers": rows["paper"].nunique(),
        "all": int(by_paper["all"].sum()),
        "some": int((by_paper["any"] & ~by_paper["all"]).sum()),
        "none": int((~by_paper["any"]).sum()),
        "no_address": rows["paper"].nunique() - len(by_paper),
        "addresses": addressed["affiliation"].nunique(),
        "matched": addressed["affiliation"][is_matched].nunique(),
    }


def _trend(rows: pd.DataFrame, tops: pd.DataFrame, leading: pd.DataFrame) -> dict[str, Any]:
    """Papers in each year: in all, and for each leading institution."""
    written = rows.drop_duplicates("paper").set_index("paper")["year"]
    year_of = written.str.extract(r"^(\d{4})", expand=False).dropna().astype(int)
    years = range(0)
    if len(year_of):
        years = range(max(year_of.min(), year_of.max() - _MOST_YEARS + 1), year_of.max() + 1)

    def counts(of: pd.Series) -> list[int]:
        return [int(count) for count in of.value_counts().reindex(years, fill_value=0)]

    series = [
        (name, counts(year_of.reindex(tops["paper"][tops["id"] == id]).dropna().astype(int)))
        for id, name in zip(leading["id"], leading["name"], strict=True)
    ]
    totals = counts(year_of)
    return {
        "years": years,
        "totals": totals,
        "series": series,
        "left_out": len(written) - sum(totals),
    }


def _ring(graph: nx.Graph) -> dict[str, Any]:
    """The nodes on a circle, where no labels overlap, with close partners side by side."""
    links = sorted(graph.edges(data="weight"), key=lambda link: -link[2])[:_MOST_LINKS]
    linked = graph.subgraph({id for link in links for id in link[:2]})
    order = {id: index for index, id in enumerate(graph)}
    numbered = nx.Graph()
    numbered.add_weighted_edges_from((order[one], order[other], w) for one, other, w in links)
    groups = (
        sorted(map(sorted, nx.community.louvain_communities(numbered, seed=0))) if links else []
    )
    ids, nodes = list(graph), dict[str, dict[str, Any]]()
    for group, members in enumerate(groups):
        for id in (ids[member] for member in members):
            angle = 2 * math.pi * (len(nodes) + 0.5) / len(linked) - math.pi / 2
            place = {"x": math.cos(angle), "y": math.sin(angle), "degrees": math.degrees(angle)}
            nodes[id] = {**graph.nodes[id], **place, "group": group}
    return {
        "nodes": list(nodes.values()),
        "links": [(nodes[one], nodes[other], weight) for one, other, weight in links],
    }


def _unmatched(rows: pd.DataFrame) -> pd.DataFrame:
    """Spellings that one correction would settle together are listed once."""
    lost = rows[(rows["affiliation"] != "") & (rows["match_id"] == "")]
    spellings = lost.groupby(lost["affiliation"].map(correction_key))
    counts = spellings.agg(Papers=("paper", "nunique"), Address=("affiliation", "max"))
    return counts.sort_values("Papers", ascending=False, kind="stable")[:_UNMATCHED]
