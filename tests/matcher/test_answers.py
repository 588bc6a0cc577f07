import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildtext import Match, Matcher, Result, WildtextError
from wildtext.matcher.matcher import MAX_CHARACTERS
from wildtext.matcher.tables.scoring import calibration_error, score


def test_an_answer_has_its_name_country_evidence_and_runners_up(matcher):
    (result,) = matcher.match(["Dept. of Law, Farside Univ., Harbin, China"])
    answer = result.to_dict()
    assert 0.5 < answer["matches"][0].pop("confidence") <= 1
    assert answer["status"] == "matched"
    assert answer["matches"] == [
        {
            "id": "farside-cn",
            "name": "Farside University",
            "country": "CN",
            "evidence": "Farside Univ.",
        }
    ]


def test_namesakes_without_a_place_are_both_shown(matcher):
    (result,) = matcher.match(["Farside University"], min_confidence=0.95)
    assert result.status == "none"
    assert {match.id for match in result.candidates} == {"farside-us", "farside-cn"}


def test_odd_cells_get_a_status_and_keep_their_place(matcher):
    cells = [
        "",
        None,
        float("nan"),
        " \t",
        "x" * (MAX_CHARACTERS + 1),
        "...",
        7,
        "Kirano University",
    ]
    statuses = [result.status for result in matcher.match(cells)]
    assert statuses == [*["empty"] * 4, "too_long", "none", "none", "matched"]


@given(st.lists(st.text(st.characters(exclude_categories=()), max_size=40), max_size=4))
def test_any_text_is_answered_and_does_not_disturb_its_neighbours(matcher, texts):
    known = "University of Quillonbury, Leeds"
    results = matcher.match([*texts, known, *texts])
    assert [result.text for result in results] == [*texts, known, *texts]
    assert results[len(texts)] == matcher.match([known])[0]


def test_a_match_by_resemblance_does_not_depend_on_its_place_in_the_batch(matcher):
    text = "Theory Group, Fenn Road, Leeds, UK"
    (alone,) = matcher.match([text], min_confidence=0)
    assert alone.matches
    assert matcher.match(["x " * 200, text], min_confidence=0)[1] == alone


def test_a_frame_is_matched_by_its_rows(matcher):
    frame = pd.DataFrame({"year": [1, 2], "affiliation": ["Kirano University", "BRIT, Boston"]})
    assert [result.matches[0].id for result in matcher.match(frame)] == ["kirano", "bit"]


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ({"cities": ["Harbin"]}, {"farside-cn"}),
        ({"cities": ["Boston"]}, {"farside-us"}),
        ({"countries": ["CN"]}, {"farside-cn"}),
        ({"countries": ["United States"]}, {"farside-us"}),
    ],
)
def test_a_place_from_another_column_tells_namesakes_apart(ids_of, place, expected):
    assert ids_of("Farside University", **place) == expected


def test_a_place_from_another_column_names_no_institution(ids_of):
    assert ids_of("Independent scholar", cities=["Kirano University"]) == set()


def test_one_name_never_gives_two_namesakes(matcher):
    (result,) = matcher.match(["Farside University"], min_confidence=0)
    assert sum(match.confidence for match in result.matches) <= 1


def test_an_example_that_its_string_contradicts_is_listed_and_not_learned(registry, labelled):
    wrong = [(f"Unit {n}, Farside University, Harbin, China", "farside-us") for n in range(30)]
    unit = [("Cardiology, University of Quillonbury, Leeds, UK", "quillon-hospital")]
    matcher = Matcher.build(registry, labelled(wrong + unit))
    doubted = matcher.doubted_examples.to_pylist()
    assert [(row["text"], row["id"], row["match_id"]) for row in doubted] == [
        (*row, "farside-cn") for row in wrong
    ]
    assert matcher.match([wrong[0][0]])[0].matches[0].id == "farside-cn"


def test_many_batches_give_the_same_answers_as_one_string_at_a_time(matcher):
    names = ("Kirano University", "BRIT, Boston", "Plexomatic Inc., US", "nothing at all")
    texts = [f"Room {number}, {names[number % 4]}" for number in range(4000)]
    assert matcher.match(texts)[::397] == [matcher.match([text])[0] for text in texts[::397]]


def test_the_longest_allowed_string_of_one_repeated_name(ids_of):
    text = ("Kirano University, Osaka; " * MAX_CHARACTERS)[:MAX_CHARACTERS]
    assert ids_of(text) == {"kirano"}


def test_parents_are_added_up_to_the_top(ids_of):
    text = "Marrowgate Laboratory, Leeds, UK"
    assert ids_of(text) == {"quillon-lab"}
    assert ids_of(text, add_parents=True) == {"quillon-lab", "quillon-hospital", "quillon"}


def test_a_successor_replaces_an_inactive_record(ids_of):
    text = "Wrenmoor Polytechnic, Leeds, UK"
    assert ids_of(text) == {"old"}
    assert ids_of(text, follow_successors=True) == {"quillon"}


def test_corrections_win_whatever_the_case_and_spacing(ids_of):
    corrections = {
        "kirano  university": ["bit", "old"],
        "E\u0301cole d’art": ["soil"],
        "BRIT, Boston": [],
    }
    options = {"corrections": corrections, "min_confidence": 1.0, "follow_successors": True}
    assert ids_of("Kirano University ", **options) == {"bit", "old"}
    assert ids_of("École d'Art", corrections=corrections) == {"soil"}
    assert ids_of("BRIT, Boston", corrections=corrections) == set()
    corrections["BRIT, Boston"].append("soil")
    assert ids_of("BRIT, Boston", corrections=corrections) == {"soil"}


@pytest.mark.parametrize(
    ("strings", "options", "cause"),
    [
        ("one string", {}, "one list or column"),
        (["a"], {"min_confidence": 90}, "from 0 to 1"),
        (["a"], {"corrections": {"b": ["nobody"]}}, "'nobody', which the registry lacks"),
    ],
)
def test_mistakes_are_named(matcher, strings, options, cause):
    with pytest.raises(WildtextError, match=cause):
        matcher.match(strings, **options)


def test_suggestions_complete_the_last_word(matcher):
    assert [match.id for match in matcher.suggest("tarnwick inst")] == ["tarnwick", "soil"]
    assert matcher.suggest("tarnwick hosp") == matcher.suggest("...") == []


def test_examples_that_cannot_be_used_are_counted(registry, labelled):
    rows = [("a", "bit"), ("a", "bit"), ("b", "bit gone"), ("c", "")]
    summary = Matcher.build(registry, labelled(rows)).summary
    assert [summary[key] for key in summary if key.startswith("examples")] == [2, 0, 1, 1, 1]
    with pytest.raises(WildtextError, match="no id of the examples is in the registry"):
        Matcher.build(registry, labelled([("a", "gone")]))


def test_score_by_hand(matcher, labelled):
    rows = [("Kirano University", "kirano bit"), ("University of Quillonbury", "soil"), ("zzz", "")]
    result = score(matcher, labelled(rows))
    assert (result.precision, result.recall, result.f1, result.exact) == (1 / 2, 1 / 3, 0.4, 1 / 3)


def test_calibration_error_by_hand():
    right, confidence = np.array([1, 0, 1, 1]), np.array([0.62, 0.68, 0.95, 1.0])
    assert calibration_error(right, confidence) == pytest.approx((0.3 + 0.05) / 4)


def test_matching_imports_nothing_heavy(matcher, tmp_path):
    matcher.save(tmp_path / "model")
    program = (
        "import sys, wildtext; wildtext.Matcher.load(sys.argv[1]).match(['Kirano University']);"
        "print(sorted({'torch', 'pandas', 'lightgbm', 'sklearn', 'kedro'} & set(sys.modules)))"
    )
    run = subprocess.run([sys.executable, "-c", program, tmp_path / "model"], capture_output=True)
    assert run.stdout.strip() == b"[]", run.stderr


@given(st.text(), st.text(), st.floats(0, 1))
def test_a_result_writes_the_json_of_its_dictionary(text, name, confidence):
    match = Match(name, name, "NO", confidence, text)
    result = Result(text, "matched", (match, match), (match,))
    assert result.to_json() == json.dumps(result.to_dict(), ensure_ascii=False)
