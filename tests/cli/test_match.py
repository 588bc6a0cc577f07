import csv
import io
import json
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from wildtext import Result
from wildtext.common.tables import open_table
from wildtext.matcher.tables.streaming import RecentResults

ALDER = "Dept. of Physics, Alderbrook University, Oslo, Norway"
BIRCH = "École Supérieure de Birchmont, Lyon, France"
AUTHORS = f'id,status,affiliation\n007,=1+1,"{ALDER}"\nNA,b,\n3,c,zzz qqq\n4,d,{"x" * 30_000}\n'
COMMAND = [sys.executable, "-c", "from wildtext.cli.app import main; main()"]


@pytest.fixture
def match(wildtext, model):
    Path("authors.csv").write_text(AUTHORS)
    return lambda *arguments, **io: wildtext("match", "--model", model, *arguments, **io)


def jsonl(match, strings, *arguments):
    return match("-", "--format", "jsonl", *arguments, stdin="\n".join(strings))


def test_jsonl_has_one_line_a_row_in_the_promised_shape(match, ids):
    records = match("authors.csv", "--format", "jsonl").records
    assert [record["status"] for record in records] == ["matched", "empty", "none", "too_long"]
    assert list(records[0]) == ["text", "status", "matches", "candidates"]
    (found,) = records[0]["matches"]
    assert list(found) == ["id", "name", "country", "confidence", "evidence"]
    assert (records[0]["text"], found["id"], found["country"]) == (ALDER, ids.alder, "NO")


def test_a_table_keeps_every_column_and_row(match, ids):
    run = match("authors.csv")
    rows = list(csv.DictReader(io.StringIO(run.out)))
    assert list(rows[0])[:4] == ["id", "input_status", "affiliation", "status"]
    assert [row["id"] for row in rows] == ["007", "NA", "3", "4"]
    assert (rows[0]["input_status"], rows[0]["match_id"]) == ("'=1+1", ids.alder)
    assert "4 row(s), 1 empty, 1 matched, 1 none, 1 too_long" in run.err


@pytest.mark.parametrize("format", ["csv", "tsv.gz", "xlsx", "parquet", "json", "jsonl"])
def test_out_chooses_the_format(match, format):
    assert match("authors.csv", "--out", f"new/out.{format}").out == ""
    with open_table(f"new/out.{format}") as table:
        statuses = [row[table.columns.index("status")] for row in table]
    assert statuses == ["matched", "empty", "none", "too_long"]


def test_rows_stay_in_order_across_batches(match, ids, monkeypatch):
    monkeypatch.setattr("wildtext.matcher.tables.streaming.BATCH_ROWS", 2)
    found = jsonl(match, [ALDER, BIRCH, BIRCH, "", ALDER]).ids
    assert found == [[ids.alder], [ids.birch], [ids.birch], [], [ids.alder]]


def test_a_string_is_matched_again_only_once_it_is_forgotten():
    asked = []

    def answer(texts):
        asked.extend(texts)
        return [Result(text, "none") for text in texts]

    recent = RecentResults(answer, size=2)
    for batch in ("aab", "ba", "c", "ab"):
        assert [result.text for result in recent(batch)] == list(batch)
    assert asked == ["a", "b", "c", "b"]


def test_options_reach_the_matcher(match, ids):
    clinic, old = "Quillfeather Heart Hospital, Oslo", "Wrenfield Polytechnic Institute, Lyon"
    assert jsonl(match, [clinic, old]).ids == [[ids.clinic], [ids.old]]
    assert jsonl(match, [clinic], "--add-parents").ids == [[ids.clinic, ids.alder]]
    assert jsonl(match, [old], "--follow-successors").ids == [[ids.birch]]
    assert jsonl(match, ["Alderbrok Univ"], "--min-confidence", 0.01).ids == [[ids.alder]]
    assert jsonl(match, ["Alderbrok Univ"], "--min-confidence", 1).ids == [[]]


def test_corrections_win(match, ids):
    Path("fix.csv").write_text(f'text;ids\n{ALDER};none\n"\'=zzz";{ids.birch}|{ids.old}\n')
    found = jsonl(match, [ALDER, "=zzz", BIRCH], "--corrections", "fix.csv").ids
    assert found == [[], [ids.birch, ids.old], [ids.birch]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv: no such file"),
        (["Alderbrook University"], "wildtext match -"),
        (["."], "folder"),
        (["authors.csv", "--column", "org"], "the columns are 'id', 'status', 'affiliation'"),
        (["authors.csv", "--out", "authors.csv"], "also an input"),
        (["authors.csv", "--format", "yaml"], "not a format"),
        (["authors.csv", "--min-confidence", "90"], "from 0 to 1"),
        (["authors.csv", "--min-confidence", "nan"], "from 0 to 1"),
        (["authors.csv", "--colum", "x"], "--column"),
        (["-", "--corrections", "unknown.csv"], "no-such-id"),
        (["-", "--corrections", "twice.csv"], "two different ways"),
        ([], "INPUT"),
    ],
)
def test_a_mistake_is_one_line(match, ids, arguments, cause):
    Path("unknown.csv").write_text("text,ids\na,no-such-id\n")
    Path("twice.csv").write_text(f"text,ids\na,{ids.alder}\na,{ids.birch}\n")
    assert match(*arguments, stdin="a").failed_with(cause)
    assert Path("authors.csv").read_text() == AUTHORS


def test_a_folder_without_a_model_is_one_line(wildtext):
    assert wildtext("match", "-", "--model", "nowhere", stdin="a").failed_with("not a wildtext")


def test_cluster_groups_only_the_unmatched(wildtext, model):
    unknown = ["Zorvath Kelp Laboratories, Hobart", "Zorvath Kelp Laboratories, Hobart."]
    run = wildtext("cluster", "-", "--model", model, stdin="\n".join([ALDER, *unknown]))
    rows = list(csv.DictReader(io.StringIO(run.out)))
    assert sorted(row["text"] for row in rows) == sorted(unknown)
    assert {(row["cluster"], row["size"]) for row in rows} == {("1", "2")}
    assert "Zorvath Kelp" in rows[0]["name"]


def test_index_learns_from_a_users_own_tables(wildtext):
    Path("units.csv").write_text("ID;Name\n007;Alderbrook University\n008;Birchmont College\n")
    Path("seen.csv").write_text("text,id\nThe Old Mill Campus,008\n")
    built = wildtext("index", "units.csv", "--examples", "seen.csv", "--out", "m")
    assert "2 records" in built.err
    strings = "Alderbrook University\nThe Old Mill Campus"
    found = wildtext("match", "-", "--model", "m", "--format", "jsonl", stdin=strings)
    assert found.ids == [["007"], ["008"]]


def test_index_replaces_nothing_but_a_model(wildtext):
    Path("units.csv").write_text("id,name\n1,Alderbrook University\n")
    assert wildtext("index", "units.csv", "--out", ".").failed_with("other files")
    assert wildtext("index", "units.csv", "--out", "m").status == 0
    Path("units.csv").rename("m/units.csv")
    assert wildtext("index", "m/units.csv", "--out", "m").status == 0
    assert Path("m/units.csv").read_text().startswith("id,name")


def test_help_imports_no_large_library():
    traced = [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"]
    done = subprocess.run(traced, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and "cluster" in done.stdout
    assert not imported & {"numpy", "pandas", "pyarrow", "torch", "kedro", "fastapi"}


def test_a_closed_pipe_ends_match_quietly_and_torch_was_never_loaded(model, tmp_path):
    (tmp_path / "many.txt").write_text(f"{ALDER}\n" * 20_000)
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "match", tmp_path / "many.txt"]
    with (tmp_path / "err").open("w") as err:
        process = subprocess.Popen([*command, "--model", model], stdout=subprocess.PIPE, stderr=err)
        assert process.stdout.readline().startswith(b"text,status")
        process.stdout.close()
        process.wait(60)
    messages = (tmp_path / "err").read_text()
    assert "BrokenPipe" not in messages and "error:" not in messages
    assert " torch\n" not in messages


def test_serve_listens_on_loopback_and_answers_as_match_does(match, model):
    command = [*COMMAND, "serve", "--model", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(line for line in server.stderr if line.startswith("Serving")).split()[2]
            assert url.startswith("http://127.0.0.1:")
            body = json.dumps({"strings": [ALDER, BIRCH]})
            answer = httpx.post(f"{url}/match", content=body, trust_env=False, timeout=30)
        finally:
            server.terminate()
    assert answer.json()["results"] == jsonl(match, [ALDER, BIRCH]).records


def test_serve_says_when_the_port_is_taken(wildtext):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert wildtext("serve", "--port", taken.getsockname()[1]).failed_with("another --port")
