"""Users' tables as they come: several files and columns, places, and lists in a cell."""

import csv
import io
from pathlib import Path

import pytest

ALDER = "Alderbrook University"
BIRCH = "École Supérieure de Birchmont"


@pytest.fixture
def match(wildtext, model):
    return lambda *arguments, **io: wildtext("match", "--model", model, *arguments, **io)


def rows_of(run):
    return list(csv.DictReader(io.StringIO(run.out)))


def test_every_named_column_is_matched(match, ids):
    options = ("--header", "--column", "a", "--column", "b", "--format", "jsonl")
    run = match("-", *options, stdin=f"a,b\n{ALDER},{BIRCH}\n,{BIRCH}\n{ALDER},{ALDER}\n")
    assert [sorted(found) for found in run.ids] == [
        [ids.alder, ids.birch],
        [ids.birch],
        [ids.alder],
    ]
    assert run.records[0]["text"] == f"{ALDER}; {BIRCH}"


def test_a_cell_too_long_to_match_whole_is_matched_in_pieces(match, ids):
    cell = " / ".join([ALDER] * 400 + [BIRCH, ""])
    [row] = rows_of(match("-", "--split", "/", stdin=f"affiliation\n{cell}\n"))
    assert (row["affiliation"], row["status"]) == (cell, "matched")
    assert sorted(row["match_id"].split("|")) == [ids.alder, ids.birch]


def test_several_files_make_one_table_that_names_each_rows_file(match, ids):
    Path("a.csv").write_text(f"affiliation,year\n{ALDER},2020\n")
    Path("b.csv").write_text(f"doi;Institution\n10.1/x;{BIRCH}\n")
    rows = rows_of(match("a.csv", "b.csv"))
    assert [list(row.values())[:4] for row in rows] == [
        [ALDER, "2020", "", "a.csv"],
        [BIRCH, "", "10.1/x", "b.csv"],
    ]
    assert [row["match_id"] for row in rows] == [ids.alder, ids.birch]


@pytest.mark.parametrize("place", ["city", "country"])
def test_a_column_of_places_tells_namesakes_apart(wildtext, place):
    Path("units.csv").write_text(f"id,name,city,country\nA,{ALDER},Oslo,NO\nB,{ALDER},Lyon,FR\n")
    Path("in.csv").write_text(f"affiliation,city,country\n{ALDER},Lyon,France\n{ALDER},Oslo,NO\n")
    wildtext("index", "units.csv", "--out", "m")
    run = wildtext("match", "in.csv", "--model", "m", f"--{place}", place, "--format", "jsonl")
    assert run.ids == [["B"], ["A"]]
    assert run.records[0]["text"] == ALDER


def test_ror_and_a_users_own_units_share_an_index(wildtext, ror_dump, ids):
    Path("ror.zip").write_bytes(ror_dump)
    Path("units.csv").write_text(f"id,name,parent_id\nU1,Ossory Kelp Laboratory,{ids.alder}\n")
    assert "5 records" in wildtext("index", "ror.zip", "units.csv", "--out", "m").err
    options = ("--model", "m", "--add-parents", "--format", "jsonl")
    assert wildtext("match", "-", *options, stdin="Ossory Kelp Laboratory").ids == [
        ["U1", ids.alder]
    ]


def test_an_export_gives_a_row_for_each_address(match, ids):
    export = f"TY  - JOUR\nTI  - Kelp\nAU  - Lee, A\nAD  - {ALDER}\nAD  - {BIRCH}\nER  - \n"
    rows = rows_of(match("-", stdin=export))
    assert [(row["title"], row["match_id"]) for row in rows] == [
        ("Kelp", ids.alder),
        ("Kelp", ids.birch),
    ]
