import json

import networkx as nx
import pandas as pd
import pytest

from wildtext import WildtextError
from wildtext.papers import collaborations, limits, rank, write_network
from wildtext.papers.loading import load_papers
from wildtext.papers.thesaurus import write_thesaurus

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
    return [(id, n, round(share, 3)) for id, _, _, n, share, _ in table.itertuples(index=False)]


@pytest.mark.parametrize(
    ("by", "partner", "expected"),
    [
        ("institution", None, [("lab", 2, 1.333), ("elm", 2, 0.833), ("oak", 2, 0.833)]),
        ("top", None, [("elm", 3, 2), ("oak", 2, 1)]),
        ("country", None, [("NO", 3, 2), ("NA", 2, 1)]),
        ("institution", "lab", [("elm", 1, 0.333), ("oak", 1, 0.333)]),
        ("top", "elm university", [("oak", 2, 1)]),
        ("country", "no", [("NA", 2, 1)]),
        ("country", "elm", [("NA", 2, 1), ("NO", 1, 0.25)]),
    ],
)
def test_counts_worked_by_hand(papers, by, partner, expected):
    assert counts(rank(papers, by, partner)) == expected


def authored(*rows, paper="1", **cells):
    """Rows of an author's position, an address and its institution."""
    return pd.DataFrame(
        {"paper": paper, "author_position": position, "affiliation": address}
        | dict(zip(COLUMNS[1:], (id, *PLACES[id]), strict=True))
        | cells
        for position, address, id in rows
    )


def shares(papers, by="institution", **options):
    return {id: share for id, _, share in counts(rank(papers, by, **options))}


def test_leidens_example_two_authors_of_five_give_two_fifths():
    paper = authored(*((n, "Elm", "elm") for n in (1, 2)), *((n, "Oak", "oak") for n in (3, 4, 5)))
    assert counts(rank(paper)) == [("oak", 1, 0.6), ("elm", 1, 0.4)]


def test_a_paper_is_shared_among_authors_then_addresses_then_units():
    paper = authored(
        (1, "Elm", "elm"),
        (2, "Elm", "elm"),
        (2, "Shed, Namibia", ""),
        *((3, "Lab, Elm and Oak", id) for id in ("lab", "elm", "oak")),
        (4, "", ""),
    )
    assert shares(paper) == {"elm": 0.458, "lab": 0.083, "oak": 0.083}  # 1/4 + 1/8 + 1/12
    assert shares(paper, "top") == {"elm": 0.5, "oak": 0.125}
    assert shares(paper, "country") == {"NO": 0.5, "NA": 0.25}


def test_untied_addresses_go_to_the_authors_without_one():
    untied = [(None, "Oak", "oak"), (None, "Lab", "lab")]
    assert shares(authored(*untied)) == {"oak": 0.5, "lab": 0.5}
    paper = authored((1, "Elm", "elm"), (2, "", ""), (3, "", ""), (4, "", ""), *untied)
    assert shares(paper) == {"elm": 0.25, "oak": 0.375, "lab": 0.375}


def test_a_matched_address_counts_for_its_institutions_country():
    paper = authored((1, "Elm, France", "elm"), address_country="FR")
    assert shares(paper, "country") == {"NO": 1}


@pytest.fixture
def dated():
    rows = [(1, "Elm", "elm"), (2, "Oak", "oak")]
    papers = pd.concat(
        authored(*rows, paper=paper, year=year, document_type=kind, citations=cited)
        for paper, year, kind, cited in [
            ("1", "2019", "article", "1,200"),
            ("2", "2021", "review", "5"),
            ("3", "", "letter", ""),
        ]
    )
    return papers.assign(corresponding=["false", "true", "TRUE", "TRUE", "", ""])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [["elm", 3, 1.5, 1205], ["oak", 3, 1.5, 1205]]),
        ({"role": "first"}, [["elm", 3, 1.5, 1205]]),
        ({"role": "corresponding"}, [["oak", 2, 1, 1205], ["elm", 1, 0.5, 5]]),
        ({"role": "first", "years": "2020-"}, [["elm", 1, 0.5, 5]]),
        ({"role": "first", "years": (2019, 2020)}, [["elm", 1, 0.5, 1200]]),
        ({"role": "first", "types": ["Review", "letter"]}, [["elm", 2, 1, 5]]),
        ({"years": 1999}, []),
    ],
)
def test_filters_and_citations(dated, options, expected):
    assert rank(dated, **options).drop(columns=["name", "country"]).to_numpy().tolist() == expected


def test_a_filter_says_what_it_cannot_judge(dated, caplog):
    rank(dated, role="corresponding")
    assert "1 of 3 paper(s) have no corresponding author" in caplog.text
    for options, cause in [
        ({"role": "corresponding", "types": "letter"}, "no paper has a corresponding author"),
        ({"years": "2024-2020"}, "no range of years"),
        ({"types": "artikle"}, "no document type"),
    ]:
        with pytest.raises(WildtextError, match=cause):
            rank(dated, **options)


def test_two_tables_joined_end_to_end(papers, tmp_path):
    (tmp_path / "joined.csv").write_text(papers.to_csv(index=False) * 2, "utf-8")
    assert counts(rank(tmp_path / "joined.csv")) == counts(rank(papers))


def test_a_name_that_two_institutions_have_is_refused_at_every_level(papers):
    papers.loc[papers["match_id"] == "lab", "match_name"] = ODD
    with pytest.raises(WildtextError, match="give one id"):
        rank(papers, "top", partners_of=ODD)


def test_the_thesaurus_has_whole_addresses_and_the_first_parts_that_name_one_unit(tmp_path):
    rows = authored(
        (1, "Elm Univ, Dept Chem, Oslo", "elm"),
        *((2, "Elm Lab, Oak, Oslo", id) for id in ("oak", "lab")),
        (3, "Dept Chem, Oak", "oak"),
        (4, "Shed, Oslo", ""),
    )
    write_thesaurus(load_papers(rows), "top", tmp_path / "thesaurus.txt")
    assert (tmp_path / "thesaurus.txt").read_text("utf-8").splitlines() == [
        "label\treplace by",
        "dept chem, oak\tOak <b> & Söhne\\",
        "elm lab\tElm University",
        "elm lab, oak, oslo\tElm University",
        "elm univ\tElm University",
        "elm univ, dept chem, oslo\tElm University",
    ]


def test_a_table_edited_in_a_spreadsheet(papers, tmp_path):
    papers.loc[0, ["match_id", "top_id"]] = ["01jmxt844 | https://ror.org/02kpeqv85", ""]
    papers.loc[4, "match_id"] = ""
    papers.loc[8, "match_id"] = " oak "
    papers[::-1].to_csv(tmp_path / "papers.csv", sep=";", index=False)
    table = rank(tmp_path / "papers.csv", "top").set_index("id")
    assert table["papers"].to_dict() == {
        "oak": 3,
        "elm": 2,
        "https://ror.org/01jmxt844": 1,
        "https://ror.org/02kpeqv85": 1,
    }
    assert table.loc["oak"].tolist() == [ODD, "NA", 3, 1.75, pd.NA]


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
        ("gml", lambda path: nx.parse_gml(path.read_text("utf-8"))),
        ("net", nx.read_pajek),
    ],
)
def test_network_files_read_back(papers, tmp_path, extension, load):
    write_network(collaborations(papers), path := tmp_path / f"network.{extension}")
    graph = load(path)
    assert (len(graph), graph.size("weight")) == (3, 4)
    assert "& Söhne" in str(graph.nodes(data=True))
    assert extension != "gml" or "&#" not in path.read_text("utf-8")


def test_vosviewers_json(papers, tmp_path):
    write_network(collaborations(papers, "top"), tmp_path / "network.json")
    network = json.loads((tmp_path / "network.json").read_text())["network"]
    weights = {"Documents": 3, "Fractional documents": 2}
    assert network["items"][0] == {"id": 1, "label": "Elm University", "weights": weights}
    assert network["links"] == [{"source_id": 1, "target_id": 2, "strength": 2}]
