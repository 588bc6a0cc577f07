import csv
from pathlib import Path

import pytest

EXPORT = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AF Roe, Rae
   Doe, Jo
TI =1+1
C1 [Roe, Rae] Quillfeather Heart Hosp, Oslo, Norway.
   [Doe, Jo] Ecole Super Birchmont, Lyon, France.
   [Doe, Jo] Garden Shed, Lyon, France.
PY 2024
DI 10.5555/ABC
ER
EF"""


@pytest.fixture
def papers(wildtext, model):
    Path("exports").mkdir()
    Path("exports/savedrecs.txt").write_text(EXPORT)
    return lambda *arguments, **options: wildtext("papers", *arguments, "--model", model, **options)


def rows(text, *columns):
    return [[row[column] for column in columns] for row in csv.DictReader(text.splitlines())]


def test_from_an_export_to_a_ranking(papers, wildtext, ids):
    for _ in range(2):
        run = papers("exports", "--out", "exports/papers.csv", "--report", "exports/report.html")
        assert "1 paper(s) from 1 record(s) in 1 file(s); 2 of 3 distinct" in run.err
    table = Path("exports/papers.csv").read_text()
    assert rows(table, "doi", "title", "author_position", "status", "match_id", "top_id") == [
        ["10.5555/abc", "'=1+1", "1", "matched", ids.clinic, ids.alder],
        ["10.5555/abc", "'=1+1", "2", "matched", ids.birch, ids.birch],
        ["10.5555/abc", "'=1+1", "2", "none", "", ""],
    ]
    run = wildtext("rank", "exports/papers.csv", "--by", "top", "--network", "network.json")
    assert run.out.splitlines()[:2] == [
        "id,name,country,papers,fractional,citations",
        f"{ids.alder},Alderbrook University,NO,1,0.5,",
    ]
    assert "Alderbrook University" in Path("network.json").read_text()
    run = wildtext("rank", "-", "--partners-of", ids.clinic, stdin=table)
    assert rows(run.out, "id") == [[ids.birch]]


@pytest.mark.parametrize("extension", ["xlsx", "parquet", "jsonl", "tsv"])
def test_rank_reads_each_format_that_papers_writes(papers, wildtext, extension):
    papers("-", "--out", f"papers.{extension}", stdin=EXPORT)
    run = wildtext("rank", f"papers.{extension}", "--by", "country")
    assert rows(run.out, "name", "fractional") == [["France", "0.5"], ["Norway", "0.5"]]


def test_corrections_and_tops(papers, ids):
    Path("fixes.csv").write_text(f'affiliation,match_id\n"Garden Shed, Lyon, France",{ids.alder}\n')
    Path("tops.csv").write_text(f"id,top_id\n{ids.clinic},\n")
    run = papers("exports", "--corrections", "fixes.csv", "--tops", "tops.csv")
    assert rows(run.out, "top_id") == [[ids.clinic], [ids.birch], [ids.alder]]


def test_no_input_is_overwritten(papers, wildtext):
    assert papers("exports", "--out", "exports/savedrecs.txt").failed_with("also an input")
    assert Path("exports/savedrecs.txt").read_text() == EXPORT
    papers("exports", "--out", "papers.json")
    assert wildtext("rank", "papers.json", "--network", "papers.json").failed_with("also an input")
    run = wildtext("rank", "papers.json", "--network", "a.json", "--out", "a.json")
    assert run.failed_with("also an input or an output")


def test_mistakes_get_one_line(papers, wildtext):
    Path("table.csv").write_text("name,affiliation\nAnn,Yale\n")
    assert papers("table.csv").failed_with("table.csv: this is no export")
    assert papers("missing.txt").failed_with("no such file")
    assert papers("exports", "--report", "report.csv").failed_with(".html")
    assert wildtext("rank", "table.csv").failed_with("no column 'paper'")
    assert wildtext("rank", "table.csv", "--network", "a.png").failed_with(".gexf")


def test_an_edited_table_of_papers_corrects_the_whole_address(papers, ids):
    both = "Alderbrook University, Oslo, Norway; Ecole Superieure de Birchmont"
    Path("exports/savedrecs.txt").write_text(EXPORT.replace("Ecole Super Birchmont", both))
    table = papers("exports").out
    assert rows(table, "match_id")[1:3] in ([[ids.alder], [ids.birch]], [[ids.birch], [ids.alder]])
    Path("same.csv").write_text(table)
    assert papers("exports", "--corrections", "same.csv").out == table

    Path("edited.csv").write_text(table.replace(f"matched,{ids.birch}", f"matched,{ids.clinic}"))
    after = rows(papers("exports", "--corrections", "edited.csv").out, "match_id")
    assert sorted(after[1:3]) == [[ids.alder], [ids.clinic]]
