from pathlib import Path

import pytest

ALDER = "Dept. of Physics, Alderbrook University, Oslo, Norway"
BIRCH = "École Supérieure de Birchmont, Lyon, France"


@pytest.fixture
def score(wildtext, model):
    def run(table, *options):
        Path("gold.csv").write_text(table)
        return wildtext("score", "gold.csv", "--model", model, *options)

    return run


def figures(run, *names):
    return [run.records[0][name] for name in names]


def test_score_counts_pairs(score, ids):
    table = f'text,ids\n"{ALDER}",{ids.alder}|{ids.old}\n"{BIRCH}",{ids.birch}\n'
    found = figures(score(table, "--json"), "precision", "recall", "f1")
    assert found == pytest.approx([1, 2 / 3, 0.8])
    assert "0.8000" in score(table).out


def test_an_allowed_id_counts_neither_way(score, ids):
    table = f'text,ids,allowed_ids\n"{ALDER}",,{ids.alder}\n"{BIRCH}",{ids.birch},{ids.old}\n'
    assert figures(score(table, "--json"), "precision", "recall", "exact") == [1, 1, 1]
    assert figures(score(table.replace("allowed_ids", "note"), "--json"), "precision") == [0.5]


@pytest.mark.parametrize("header", ["match_id", "label", "ROR ID"])
def test_row_numbers_and_none_are_not_labels(score, ids, header):
    table = f'id,affiliation,{header}\n1,"{ALDER}",{ids.alder}\n2,zzz qqq,None\n'
    assert figures(score(table, "--json"), "f1", "exact") == [1, 1]


def test_labels_that_the_model_has_none_of_are_refused(score, ids):
    assert score(f'id,affiliation,gold\n1,"{ALDER}",{ids.alder}\n').failed_with("--ids")


@pytest.mark.parametrize(
    "command",
    [
        ["score", "a.csv", "--ids", "a", "--ids=b"],
        ["products", "train", "a.csv", "--out", "a", "--out", "b"],
    ],
)
def test_an_option_of_one_value_may_not_be_repeated(wildtext, command):
    assert wildtext(*command).failed_with("takes one value, and was given 2")


def test_counts_and_a_row_of_totals_are_passed_over(score, ids):
    table = f'text,ids,count\n"{ALDER}",{ids.alder},n/a\n"{BIRCH}",{ids.birch},3\nTotal,,3\n'
    assert figures(score(table, "--json"), "strings", "f1") == [2, 1]


def test_ids_that_differ_in_case_are_different_ids(wildtext):
    Path("list.csv").write_text("id,name\nabcDE,Northwind Traders\nabcDe,Contoso Pharma\n")
    wildtext("index", "list.csv", "--out", "own")
    Path("gold.csv").write_text("text,ids\nNorthwind Traders,abcDe\nContoso Pharma,abcDe\n")
    assert figures(wildtext("score", "gold.csv", "--model", "own", "--json"), "exact") == [0.5]
