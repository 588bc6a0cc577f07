import csv
from pathlib import Path


def test_ror_and_own_units_make_one_model(wildtext, ror_dump, ids):
    Path("ror.zip").write_bytes(ror_dump)
    Path("units.csv").write_text(f"id,name,parent_id\nU1,Tollgate Optics Laboratory,{ids.alder}\n")
    assert "(ROR v2.1-2026-01-15)" in wildtext("index", "ror.zip", "units.csv", "--out", "m").err
    options = ["--model", "m", "--format", "jsonl", "--add-parents"]
    found = wildtext("match", "-", *options, stdin="Tollgate Optics Laboratory\n")
    assert found.ids == [["U1", ids.alder]]


def test_doubted_examples_are_written_beside_what_they_name(wildtext, ror_dump, ids):
    Path("ror.zip").write_bytes(ror_dump)
    text = "Department of Physics, Alderbrook University, Oslo, Norway"
    Path("e.csv").write_text(f'text,ids\n"{text}",{ids.birch}\nESB Lyon,{ids.birch}\n')
    run = wildtext("index", "ror.zip", "--examples", "e.csv", "--out", "m")
    assert "1 examples doubted" in run.err
    with Path("m/doubted_examples.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["text"], row["id"], row["match_id"]) == (text, ids.birch, ids.alder)
