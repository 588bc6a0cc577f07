import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildtext import WildtextError
from wildtext.matcher.train.labels import Classes, Conflict, settle
from wildtext.matcher.train.reading import LabelledLayout, Row

OTHERS = [Row("one", "First"), Row("two", "Second")]


def settled(*rows):
    rows = [*(Row(*row) for row in rows), *OTHERS]
    classes = Classes(rows, None)
    labelled = settle(rows, classes)
    labels = {text: [classes.ids[n] for n in own] for text, own in labelled.answers.items()}
    return labels, labelled


def test_labels_that_differ_in_case_or_spacing_are_one_class():
    labels, _ = settled(("a", "Acme Ltd"), ("b", "ACME  LTD "), ("c", "acme\xa0ltd"))
    assert labels["a"] == labels["b"] == labels["c"] == ["Acme Ltd"]


@pytest.mark.parametrize("text", ["Northwind", "First"])
def test_codes_that_differ_in_case_are_two_and_stay_as_written(text):
    ids = ["001A000001abcDE", "001A000001abcDe", "I10023", "012345654"]
    labels, _ = settled((text, "First"), *((f"firm {n}", id) for n, id in enumerate(ids)))
    assert [labels[f"firm {n}"] for n in range(4)] == [[id] for id in ids]


def test_a_column_that_only_sounds_like_counts_stops_nothing(caplog):
    frame = pd.DataFrame({"text": ["a", "b"], "label": ["A", "B"], "Frequency": ["Monthly", "3"]})
    assert [row.weight for row in LabelledLayout(None, None, {}).read([frame])] == [1, 3]
    assert "1 row(s) have no whole number under 'Frequency'" in caplog.text


def test_labels_that_differ_in_a_sign_are_two():
    labels, _ = settled(("a", "S9"), ("b", "S9+"))
    assert labels["a"] != labels["b"]


def test_conflicts_go_to_the_vote_and_are_listed():
    labels, labelled = settled(("won", "A", 3), ("won", "B", 2), ("tied", "A"), ("tied", "B"))
    assert labels["won"] == ["A"] and "tied" not in labels
    assert labelled.conflicts() == [
        Conflict("tied", "A", 1, "no_majority"),
        Conflict("tied", "B", 1, "no_majority"),
        Conflict("won", "A", 3, "won"),
        Conflict("won", "B", 2, "outvoted"),
    ]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("First|Second", ["First", "Second"]),
        ("First; Second", ["First", "Second"]),
        ("k1|k2", ["k1", "k2"]),
        ("Marsh; Tull and Sons", ["Marsh; Tull and Sons"]),
        ("Oak Table | 120 cm", ["Oak Table | 120 cm"]),
        ("I12345", ["I12345"]),
        ("None", []),
    ],
)
def test_a_separator_joins_labels_only_where_its_parts_are_labels(label, expected):
    assert settled(("text", label))[0]["text"] == expected


@given(st.lists(st.tuples(st.sampled_from(["a", "b ", ""]), st.sampled_from(["A", "B", "#N/A"]))))
def test_no_row_vanishes_uncounted(rows):
    labels, labelled = settled(*rows)
    disputed = {conflict.text for conflict in labelled.conflicts()}
    agreed = sum(t.strip() in labels.keys() - disputed and label != "#N/A" for t, label in rows)
    counted = agreed + sum(c.rows for c in labelled.conflicts()) + labelled.left_out.total()
    assert counted == len(rows)


def test_a_frame_may_hold_numbers_gaps_and_lists():
    frame = pd.DataFrame(
        {"who": ["a, b", None, "c"], "what": [12, None, 7], "all": [["x", "y"]] * 3}
    )
    rows = LabelledLayout("who", "what", {}).read([frame])
    assert [row[:2] for row in rows] == [("a, b", "12"), ("", ""), ("c", "7")]
    assert LabelledLayout("who", "all", {}).read([frame])[0].label == "x|y"


@pytest.mark.parametrize(
    ("header", "option"), [("text,firm,town", "--ids"), ("typed,written,label", "--column")]
)
def test_a_missing_column_names_its_option(tmp_path, header, option):
    (path := tmp_path / "rows.csv").write_text(f"{header}\nAcme Ltd,Acme Group,Old Leeds\n")
    with pytest.raises(WildtextError, match=option):
        LabelledLayout(None, None, {}).read([path])
