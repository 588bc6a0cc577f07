import json

import networkx as nx
import pandas as pd
import pytest

from wildtext import WildtextError
from wildtext.papers import collaborations, limits, rank, write_network

ODD = 'Oak "<b>" & Söhne\\'
PLACES = {
    "elm": ("Elm University", "NO", "elm", "Elm University"),
    "lab": ("Elm Lab", "NO", "elm", "Elm University"),
    "oak": (ODD, "NA", "oak", ODD),
    "": ("", "", "", ""),
}
COLUMNS = ["paper", "match_id", "match_name", "match_country", "top_id", "top_name"]


@pytest.fixture
def papers():
    members = {"1": ["elm", "elm", "lab", "oak"], "2": ["lab", ""], "3": ["elm", "oak"], "4": [""]}
    rows = [(paper, id, *PLACES[id]) for paper, ids in members.items() for id in ids]
    return pd.DataFrame(rows, columns=COLUMNS)


def counts(table):
    return [(id, n, round(share, 3)) for id, _, _, n, share in table.itertuples(index=False)]


@pytest.mark.parametrize(
    ("by", "partner", "expected"),
    [
        ("institution", None, [("lab", 2, 1.333), ("elm", 2, 0.833), ("oak", 2, 0.833)]),
        ("top", None, [("elm", 3, 2), ("oak", 2, 1)]),
        ("country", None, [("NO", 3, 2), ("NA", 2, 1)]),
        ("institution", "lab", [("elm", 1, 0.333), ("oak", 1, 0.333)]),
        ("top", "elm university", [("oak", 2, 1)]),
        ("country", "no", [("NA", 2, 1)]),
        ("country", "elm", [("NA", 2, 0.833), ("NO", 1, 0.333)]),
    ],
)
def test_counts_worked_by_hand(papers, by, partner, expected):
    assert counts(rank(papers, by, partner)) == expected


def test_a_table_edited_in_a_spreadsheet(papers, tmp_path):
    papers.loc[0, ["match_id", "top_id"]] = ["01jmxt844 | https://ror.org/02kpeqv85", ""]
    papers.loc[4, "match_id"] = ""
    papers.loc[8, "match_id"] = " oak "
    papers[::-1].to_csv(tmp_path / "papers.csv", sep=";", index=False)
    table = rank(tmp_path / "papers.csv", "top").set_index("id")
    assert table["papers"].to_dict() == {
        "oak": 3,
        "elm": 2,
        "01jmxt844": 1,
        "https://ror.org/02kpeqv85": 1,
    }
    assert table.loc["oak"].tolist() == [ODD, "NA", 3, 1.75]


def test_an_edited_id_leaves_its_old_top_name_and_country_behind(papers):
    papers.loc[4, "match_id"] = "oak"
    assert counts(rank(papers, "top")) == [("oak", 3, 2), ("elm", 2, 1)]
    assert counts(rank(papers, "country")) == [("NA", 3, 2), ("NO", 2, 1)]


@pytest.mark.parametrize("by", ["institution", "top", "country"])
def test_nothing_matched(papers, by):
    assert rank(papers[-1:], by).empty


def test_refusals(papers):
    with pytest.raises(WildtextError, match="no paper has 'ash'"):
        rank(papers, partners_of="ash")
    with pytest.raises(WildtextError, match="no column 'top_id'"):
        rank(papers.drop(columns="top_id"), "top")


def test_links_count_joint_papers(papers, monkeypatch, caplog):
    assert sorted(
        (*sorted(ends), w) for *ends, w in collaborations(papers).edges(data="weight")
    ) == [
        ("elm", "lab", 1),
        ("elm", "oak", 2),
        ("lab", "oak", 1),
    ]
    monkeypatch.setattr(limits, "MAX_LINKED", 2)
    assert collaborations(papers).size("weight") == 1
    assert "add no links" in caplog.text


@pytest.mark.parametrize(
    ("extension", "load"),
    [
        ("gexf", nx.read_gexf),
        ("graphml", nx.read_graphml),
        ("gml", nx.read_gml),
        ("net", nx.read_pajek),
    ],
)
def test_network_files_read_back(papers, tmp_path, extension, load):
    write_network(collaborations(papers), path := tmp_path / f"network.{extension}")
    graph = load(path)
    assert (len(graph), graph.size("weight")) == (3, 4)
    assert "& Söhne" in str(graph.nodes(data=True))


def test_vosviewers_json(papers, tmp_path):
    write_network(collaborations(papers, "top"), tmp_path / "network.json")
    network = json.loads((tmp_path / "network.json").read_text())["network"]
    weights = {"Documents": 3, "Fractional documents": 2}
    assert network["items"][0] == {"id": 1, "label": "Elm University", "weights": weights}
    assert network["links"] == [{"source_id": 1, "target_id": 2, "strength": 2}]
