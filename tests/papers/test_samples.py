import csv

import pytest

from wildtext.papers import match_papers

UNTIED = ("wos.ris", "scopus.ris", "scopus.bib")


@pytest.fixture
def expected(exports):
    with (exports / "expected.csv").open(encoding="utf-8") as file:
        return {(r["doi"], int(r["author_position"]), r["ror_id"]) for r in csv.DictReader(file)}


def triples(table):
    ids = table["match_id"].str.removeprefix("https://ror.org/")
    return sorted(zip(table["doi"], table["author_position"].fillna(0), ids, strict=True))


def test_each_layout_gives_the_expected_institutions(layout, exports, matcher, expected):
    if layout in UNTIED:
        expected = {(doi, 0 if id else position, id) for doi, position, id in expected}
    if layout == "ieee.csv":
        expected = {row for row in expected if row[2] != "02kpeqv85"}
    table = match_papers(exports / layout, matcher)
    assert triples(table) == sorted(expected)
    assert set(table["year"]) == {"2024"}
    assert table["title"][0].startswith("Moonlight navigation in imaginary marsh snails: a field")
    assert not table["affiliation"].str.contains("@|ROR|Electronic|amp;").any()


def test_all_layouts_together_give_five_papers(exports, matcher, expected, caplog):
    table = match_papers([exports, exports / "wos.ris"], matcher)
    assert triples(table) == sorted(expected)
    assert table["paper"].nunique() == 5
    assert "expected.csv" in caplog.text
