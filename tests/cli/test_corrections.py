"""An output that someone edited, given back as corrections."""

import csv
import io
from pathlib import Path

import pytest

ALDER = "Dept. of Physics, Alderbrook University, Oslo, Norway"
BIRCH = "École Supérieure de Birchmont, Lyon, France"
CLINIC = "Quillfeather Heart Hospital, Oslo"


@pytest.fixture
def match(wildtext, model):
    Path("in.csv").write_text(
        f'where,town\n"{ALDER}",Oslo\n"{ALDER}",Bergen\n"{BIRCH}",\n"{CLINIC}",\nzzz qqq,\n'
    )

    def run(*options, edited=None):
        if edited:
            with Path("edited.csv").open("w", newline="") as file:
                writer = csv.DictWriter(file, edited[0])
                writer.writeheader()
                writer.writerows(edited)
            options += ("--corrections", "edited.csv")
        done = wildtext("match", "in.csv", "--model", model, "--column", "where", *options)
        assert done.status == 0, done.err
        return list(csv.DictReader(io.StringIO(done.out)))

    return run


@pytest.mark.parametrize("options", [(), ("--add-parents",), ("--split", ",")])
def test_an_untouched_output_changes_nothing(match, options):
    first = match(*options)
    assert match(*options, edited=first) == first


@pytest.mark.parametrize("rename", [False, True])
def test_only_the_changed_string_becomes_certain(match, ids, rename):
    first, edited = match(), match()
    edited[0]["match_id"] = ids.birch
    if rename:
        edited[0]["match_name"] = first[2]["match_name"]
    again = match(edited=edited)
    assert [(row["match_id"], row["confidence"]) for row in again[:2]] == [(ids.birch, "1.0")] * 2
    assert again[2:] == first[2:]


def test_corrections_last_from_one_output_to_the_next(match, ids):
    edited = match()
    edited[2]["match_id"], edited[4]["match_id"] = "", ids.alder
    second = match(edited=edited)
    assert [row["match_id"] for row in second[2::2]] == ["", ids.alder]
    assert match(edited=second) == second


def test_an_edit_overrules_an_earlier_correction(match, ids):
    rows = match()
    for id in ids.birch, ids.clinic:
        rows[1]["match_id"] = id
        rows = match(edited=rows)
        assert [row["match_id"] for row in rows[:2]] == [id, id]


def test_with_a_place_an_edit_holds_for_that_place_alone(match, ids):
    edited = match("--city", "town")
    edited[1]["match_id"] = ids.birch
    again = match("--city", "town", edited=edited)
    assert [row["match_id"] for row in again[:2]] == [ids.alder, ids.birch]
