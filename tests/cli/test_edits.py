"""Edited tables of `match` and `papers`, as written today and by the release 6915424."""

import csv
import io
import random
import shutil
from pathlib import Path

import pytest

from wildtext import Matcher
from wildtext.common.decisions import DecisionLog
from wildtext.common.tables import open_table
from wildtext.matcher.tables.answers import Answer, holds_ids
from wildtext.matcher.tables.corrections import read_corrections
from wildtext.matcher.tables.decisions import AffiliationDecision, registry_name
from wildtext.papers.edits import corrected_rows

# The tables named 6915424 are that release's own outputs for the other files there.
FILES = Path(__file__).parent / "edits"
ELM, LAB = "Elmfield University, Boston, USA", "Snailbrook Laboratory, Oslo, Norway"
BOTH = "Oakhurst University, Oslo; Ashgrove Institute of Technology, Lyon"
HOSPITAL, SHED = "Quillfeather Hospital, Oslo, Norway", "Garden Shed, Pune, India"
INPUTS = {"match": "strings.csv", "papers": "works.json"}

either_command = pytest.mark.parametrize("command", INPUTS)
either_release = pytest.mark.parametrize("release", ["today", "6915424"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edits") / "model"
    Matcher.build(FILES / "registry.json").save(folder)
    return folder


@pytest.fixture(scope="module")
def matcher(folder):
    return Matcher.load(folder)


@pytest.fixture
def run(wildtext, folder):
    shutil.copytree(FILES, ".", dirs_exist_ok=True)

    def run(command, *options):
        return wildtext(command, INPUTS.get(command, "edited.csv"), "--model", folder, *options)

    return run


@pytest.fixture
def table(run):
    def rows(command, release="today", *options):
        if release == "today":
            return parsed(run(command, *options))
        return list(csv.DictReader(Path(f"{command}-{release}.csv").read_text().splitlines()))

    return rows


def parsed(done):
    assert done.status == 0, done.err
    return list(csv.DictReader(io.StringIO(done.out)))


def saved(rows, name="edited.csv", **dialect):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return Path(name)


def through_excel(rows, seed):
    """Sorted, with German decimals and separators, and with ids turned into numbers."""
    rows = [dict(row) for row in rows]
    random.Random(seed).shuffle(rows)
    for row in rows:
        for name, cell in row.items():
            if cell.replace(".", "").isdecimal():
                row[name] = f"{float(cell):g}".replace(".", ",")
    return saved(rows, delimiter=";")


def row_of(rows, text, id=None):
    return next(r for r in rows if r["affiliation"] == text and id in (None, r["match_id"]))


def whole_counts(done):
    return {row["id"]: int(row["papers"]) for row in parsed(done)}


@either_command
@either_release
def test_an_unedited_table_changes_nothing(table, command, release):
    saved(table(command, release))
    assert table(command, "today", "--corrections", "edited.csv") == table(command)


@either_command
@either_release
@pytest.mark.parametrize(
    ("text", "cells", "expected"),
    [
        (ELM, {"match_id": "ELM-CN"}, ["ELM-CN"]),
        (LAB, {"match_id": "OAK", "match_name": "Oakhurst University"}, ["OAK"]),
        (LAB, {"match_id": "none"}, []),
        (LAB, {"match_id": ""}, []),
        (SHED, {"match_id": "oak; ASH"}, ["OAK", "ASH"]),
    ],
)
def test_exactly_the_edited_row_is_a_correction(
    table, matcher, command, release, text, cells, expected
):
    rows = table(command, release)
    row_of(rows, text).update(cells)
    found = read_corrections(saved(rows), matcher)
    assert (found.ids, found.tops) == ({text: expected}, {})


@either_command
def test_earlier_corrections_in_a_table_of_the_release(run, matcher, command):
    assert read_corrections(Path(f"{command}-corrected-6915424.csv"), matcher).ids == {
        SHED: ["ASH"]
    }


@pytest.mark.parametrize("seed", range(10))
def test_edits_survive_a_spreadsheet_sorting_and_deleted_rows(table, matcher, seed):
    rows, chance = table("papers"), random.Random(seed)
    edited = row_of(rows, BOTH, "ASH")
    edited["match_id"] = "ELM-CN"
    kept = [row for row in rows if row is edited or chance.random() < 0.5]
    found = read_corrections(through_excel(kept, seed), matcher)
    assert ({text: set(ids) for text, ids in found.ids.items()}, found.tops) == (
        {BOTH: {"ELM-CN", "OAK"}},
        {},
    )


@pytest.mark.parametrize("record", ["kept", ""])
def test_an_inserted_row_adds_an_institution(table, matcher, record):
    rows = table("papers")
    added = row_of(rows, LAB) | {"match_id": "ASH"}
    rows.append(added if record else added | {"wildtext_answer": ""})
    assert set(read_corrections(saved(rows), matcher).ids[LAB]) == {"LAB", "ASH"}


def test_cells_copied_from_another_row_are_an_edit(table, matcher):
    rows = table("match")
    row_of(rows, SHED).update(row_of(rows, LAB), affiliation=SHED)
    assert read_corrections(saved(rows), matcher).ids == {SHED: ["LAB"]}


def test_a_confidence_set_to_1_confirms_and_a_rounded_one_does_not(table, matcher):
    rows = table("match")
    row_of(rows, ELM)["confidence"] = row_of(rows, SHED)["confidence"] = "1"
    row = row_of(rows, LAB)
    row["wildtext_answer"] = str(Answer.parse(row["wildtext_answer"])._replace(confidence=0.998))
    row["confidence"] = "1.00"
    assert read_corrections(saved(rows), matcher).ids == {ELM: ["ELM-US"], SHED: []}


def test_two_edits_of_one_address_must_agree(table, run):
    rows = table("papers")
    first, second = (row for row in rows if row["affiliation"] == HOSPITAL)
    first["match_id"], second["match_id"] = "ASH", "LAB"
    assert "two different ways" in run("papers", "--corrections", saved(rows)).err


@either_release
def test_an_edited_top_is_kept_from_table_to_table(table, release):
    rows = table("papers", release)
    row_of(rows, LAB)["top_id"] = "ASH"
    for _ in range(2):
        rows = table("papers", "today", "--corrections", saved(rows))
        assert row_of(rows, LAB)["top_name"] == "Ashgrove Institute of Technology"


def test_a_withdrawn_id_gives_way_to_its_successor(run):
    done = run("match", "--corrections", saved([{"text": SHED, "ids": "OLD"}]))
    assert row_of(parsed(done), SHED)["match_id"] == "ASH"
    assert "withdrawn" in done.err


@either_release
def test_rank_looks_an_edited_id_up_again(table, run, release):
    rows = table("papers", release)
    row_of(rows, ELM)["match_id"] = "ELM-CN"
    row_of(rows, SHED)["match_id"] = "LAB"
    saved(rows)
    ranked = {row["id"]: (row["name"], row["country"]) for row in parsed(run("rank"))}
    assert ranked["ELM-CN"] == ("Elmfield University", "CN")
    assert whole_counts(run("rank", "--by", "country")) == {"NO": 4, "FR": 2, "CN": 1}
    tops = whole_counts(run("rank", "--by", "top"))
    assert (tops["OAK"], tops["ELM-CN"], tops.keys() & {"LAB", "ELM-US"}) == (4, 1, set())


@either_command
@either_release
def test_an_edited_name_alone_is_reported(table, run, command, release):
    rows = table(command, release)
    saved(rows)
    assert "edit the id" not in run(command, "--corrections", "edited.csv").err
    row_of(rows, ELM)["match_name"] = "Kelp University"
    saved(rows)
    done = run(command, "--corrections", "edited.csv")
    assert "1 row(s) whose match_name, such as 'Kelp University'" in done.err
    assert parsed(done) == table(command)


def test_rank_takes_names_and_countries_from_the_model(table, run, wildtext, folder, monkeypatch):
    rows = table("papers")
    saved(rows)
    expected = parsed(run("rank"))
    row_of(rows, BOTH, "ASH").update(match_name="Kelp University", match_country="AU")
    saved(rows)
    monkeypatch.setenv("WILDTEXT_MODEL", str(folder))
    for done in run("rank"), wildtext("rank", "edited.csv"):
        assert parsed(done) == expected and "edit the id" in done.err
    row_of(rows, ELM)["match_id"] = "typo"
    assert wildtext("rank", saved(rows)).failed_with("'typo', which the registry lacks")


def test_an_edited_top_does_not_take_its_units_country(table, run, wildtext):
    rows = table("papers")
    row_of(rows, LAB)["top_id"] = "ELM-CN"
    saved(rows)
    by_top = "--by", "top"
    for done, country in (
        (run("rank", *by_top), "CN"),
        (wildtext("rank", "edited.csv", *by_top), ""),
    ):
        assert {row["id"]: row["country"] for row in parsed(done)}["ELM-CN"] == country


def test_rank_without_a_model_looks_among_the_other_rows(table, wildtext):
    rows = table("papers")
    row_of(rows, ELM)["match_id"] = "ASH"
    row_of(rows, SHED)["match_id"] = "ELM-CN"
    done = wildtext("rank", through_excel(rows, 0))
    ranked = {row["id"]: (row["name"], row["country"]) for row in parsed(done)}
    assert ranked["ASH"] == ("Ashgrove Institute of Technology", "FR")
    assert (ranked["ELM-CN"], ranked["007"][0]) == (("ELM-CN", ""), "Quillfeather Hospital")
    assert "give --model" in done.err


def test_rank_takes_an_edited_top_and_refuses_an_unknown_id(table, run):
    rows = table("papers")
    row_of(rows, LAB)["top_id"] = "ELM-CN"
    saved(rows)
    assert whole_counts(run("rank", "--by", "top"))["ELM-CN"] == 1
    row_of(rows, LAB)["match_id"] = "typo"
    saved(rows)
    assert run("rank").failed_with("'typo', which the registry lacks")


def test_a_hospital_leaves_its_university_with_the_rows_that_named_it(table, run):
    rows = table("papers")
    saved(rows)
    assert whole_counts(run("rank", "--by", "top"))["007"] == 1
    saved([row for row in rows if (row["affiliation"], row["match_id"]) != (BOTH, "OAK")])
    tops = whole_counts(run("rank", "--by", "top"))
    assert (tops["007"], tops["OAK"]) == (2, 2)


@either_command
@either_release
def test_an_edited_output_is_replaced_only_with_its_edits(table, run, command, release):
    rows = table(command, release)
    assert run(command, "--out", saved(rows)).status == 0
    row_of(rows, ELM)["match_id"] = "ELM-CN"
    path = saved(rows)
    for _ in range(2):
        before = path.read_bytes()
        assert run(command, "--out", path).failed_with("would be lost")
        assert path.read_bytes() == before
        assert run(command, "--out", path, "--corrections", path).status == 0
        assert "ELM-CN,Elmfield University,CN" in path.read_text()


@either_command
def test_an_edit_is_not_dropped_with_its_row(table, run, command):
    rows = table(command)
    row_of(rows, ELM)["match_id"] = "ELM-CN"
    before = saved(rows).read_bytes()
    source = Path(INPUTS[command])
    source.write_text(source.read_text().replace("Boston", "Salem"))
    done = run(command, "--out", "edited.csv", "--corrections", "edited.csv")
    assert "no row for them" in done.err
    assert (done.status, Path("edited.csv").read_bytes()) == (1, before)


@either_command
def test_a_persons_column_is_not_overwritten(table, run, command):
    path = saved([row | {"notes": "ask Bo"} for row in table(command)])
    assert run(command, "--out", path).failed_with("'notes'")


def test_an_output_made_with_a_list_of_corrections_may_be_replaced(run):
    fixes = saved([{"text": SHED, "ids": "ASH"}])
    assert run("match", "--corrections", fixes, "--out", "out.csv").status == 0
    assert run("match", "--out", "out.csv").status == 0
    assert run("match", "--corrections", fixes, "--out", fixes).failed_with("also an input")


def test_a_table_of_the_release_that_may_hold_edits_is_kept_as_a_copy(table, run):
    rows = table("papers", "6915424")
    row_of(rows, LAB).update(match_id="OAK", match_name="Oakhurst University")
    before = saved(rows).read_bytes()
    assert run("papers", "--out", "edited.csv").status == 0
    assert Path("edited.before-upgrade.csv").read_bytes() == before


@either_release
def test_a_table_of_papers_takes_corrections_without_its_exports(table, matcher, release):
    rows, fixes = table("papers", release), {SHED: ["LAB", "ASH"], BOTH: ["ELM-US"]}
    row_of(rows, ELM)["match_id"] = "ELM-CN"
    with open_table(saved(rows)) as opened:
        columns, cells = corrected_rows(opened, matcher, fixes)
    rows = [dict(zip(columns, row, strict=True)) for row in cells]
    assert [(r["match_id"], r["top_id"]) for r in rows if r["affiliation"] == SHED] == [
        ("LAB", "OAK"),
        ("ASH", "ASH"),
    ]
    assert row_of(rows, ELM)["match_country"] == "CN"
    found = read_corrections(saved(rows), matcher)
    assert (found.ids, found.tops) == (fixes | {ELM: ["ELM-CN"]}, {})


@pytest.mark.parametrize(
    ("cell", "id", "is_same"),
    [
        ("7", "007", True),
        ("1,23457E+11", "123456789012", True),
        ("'-a", "-a", True),
        (" 01jmxt844", "https://ror.org/01jmxt844", True),
        ("123456789013", "123456789012", False),
        ("abcDe", "abcDE", False),
    ],
)
def test_what_a_spreadsheet_does_to_an_id_is_no_edit(cell, id, is_same):
    assert holds_ids(cell, (id,)) == is_same


def test_any_id_can_be_recorded():
    ids = ("Marsh; Tull = 50%", "a|b\u00a0c\n")
    answer = Answer("matched", "0", 0.5, ids, ids[1:], "top=x y", "edited")
    assert Answer.parse(str(answer)) == answer


def test_an_inputs_columns_are_not_taken_for_a_persons(run):
    Path("strings.csv").write_text(f'Status,paper,author_position,affiliation\nnew,1,1,"{ELM}"\n')
    assert [run("match", "--out", "out.csv").status for _ in range(2)] == [0, 0]


def test_rank_does_not_look_ids_up_in_a_default_model_of_another_registry(
    run, wildtext, model, monkeypatch
):
    monkeypatch.setenv("WILDTEXT_MODEL", str(model))
    leader = parsed(wildtext("rank", "papers-6915424.csv", "--by", "top"))[0]
    assert (leader["name"], leader["papers"]) == ("Oakhurst University", "3")


@either_command
def test_the_review_pages_log_serves_as_corrections(table, matcher, command):
    log = DecisionLog(Path("log.csv"), AffiliationDecision)
    for text in SHED, ELM:
        log.decide([AffiliationDecision(text, "007", "", "", "", registry_name(matcher), "")])
    log.undo()
    rows = table(command, "today", "--corrections", "log.csv")
    assert [row_of(rows, text)["match_id"] for text in (SHED, ELM)] == ["007", "ELM-US"]
