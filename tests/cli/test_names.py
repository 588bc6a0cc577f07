import csv
import io
import shutil
from pathlib import Path

import pytest

FIRMS = ["Harrowgate Steel", "Pellam Foods", "Marsh; Tull and Sons", "3M", "Orrin Glass", "I12345"]
FORMS = ["{} Ltd", "{} Limited", "The {} Group", "{} (UK)", "{} plc"]


@pytest.fixture
def suppliers(wildtext):
    rows = [(form.format(firm), firm) for firm in FIRMS for form in FORMS]
    with Path("suppliers.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("typed", "supplier"), *rows, ("3M Ltd", "Orrin Glass")])
    return "suppliers.csv", "--column", "typed", "--ids", "supplier"


def test_thirty_rows_give_a_model_that_every_command_opens(wildtext, suppliers):
    run = wildtext("train", *suppliers, "--out", "model", "--report", "report.html")
    assert run.status == 0 and "1 string(s) have conflicting labels" in run.err
    assert "3M Ltd,Orrin Glass,1,no_majority" in Path("model/conflicts.csv").read_text()
    shutil.move("model", "theirs")

    new = "PELLAM FOODS INC\nHarowgate Steel Ltd\nVantry Paper Mills\nVantry Paper Mills Ltd\n"
    matched = wildtext("match", "-", "--model", "theirs", "--format", "jsonl", stdin=new)
    assert matched.ids == [["Pellam Foods"], ["Harrowgate Steel"], [], []]
    clustered = wildtext("cluster", "-", "--model", "theirs", "--format", "jsonl", stdin=new)
    assert [record["size"] for record in clustered.records] == [2]

    Path("test.csv").write_text("text,label\n" + "".join(f"{f} Ltd.,{f.upper()}\n" for f in FIRMS))
    scored = wildtext("score", "test.csv", "--model", "theirs", "--json")
    assert scored.records[0]["f1"] == 1


def test_audit_writes_the_columns_of_the_catalogue_audit(wildtext, suppliers):
    run = wildtext("audit", *suppliers)
    header, first, *others = csv.reader(io.StringIO(run.out))
    assert header == ["typed", "supplier", "row", "suspicion", "flagged", "suggested_label"]
    assert first[:3] == ["3M Ltd", "Orrin Glass", "31"] and len(others) == 30


@pytest.mark.parametrize("command", [("train", "--out", "model"), ("audit",)])
def test_a_missing_column_names_its_option(wildtext, suppliers, command):
    assert wildtext(*command, *suppliers[:3]).failed_with("--ids")


def test_nothing_of_the_users_is_written_over(wildtext, suppliers):
    Path("notes.html").write_text("mine")
    train = ("train", *suppliers, "--out")
    assert wildtext(*train, ".").failed_with("holds other files")
    assert wildtext(*train, "model", "--report", "suppliers.csv").failed_with("web page")
    assert wildtext(*train, "model", "--report", "notes.html").failed_with("choose another name")
    assert wildtext("audit", *suppliers, "--out", "suppliers.csv").failed_with("also an input")
