import pandas as pd

from wildtext.evaluation.diagnostics import Diagnostics

COLUMNS = ["text", "label", "prediction", "confidence"]
KNOWN = pd.DataFrame(
    [
        ("a1", "a", "a", 0.9),
        ("a2", "a", "b", 0.3),
        ("a3", "a", "b", 0.6),
        ("b1", "b", "b", 0.8),
        ("c1", "c", "", 0.0),
    ],
    columns=COLUMNS,
)
UNKNOWN = pd.DataFrame([("z1", "z", "a", 0.7), ("z2", "z", "a", 0.1)], columns=COLUMNS)


def rows(models):
    return [tuple(each.model_dump().values()) for each in models]


def test_a_small_case_by_hand():
    found = Diagnostics.of(KNOWN, UNKNOWN, [0, 0.5, 0.95])
    assert rows(found.worst_classes) == [("a", 3, 2, 0), ("c", 1, 1, 0)]
    assert rows(found.confusions) == [("a", "b", 2, "a3")]
    assert rows(found.operating_points) == [
        (0, 4 / 5, 2 / 4, 1),
        (0.5, 3 / 5, 2 / 3, 1 / 2),
        (0.95, 0, None, 0),
    ]


def test_without_unknown_strings_their_share_is_absent():
    points = Diagnostics.of(KNOWN, UNKNOWN[:0]).operating_points
    assert {point.unknown_accepted for point in points} == {None}
    assert points[0].threshold == 0


def test_thresholds_just_under_one_are_printed_apart():
    sure = [0.5, 0.99991, 0.999992, 0.9999993]
    known = pd.DataFrame({"text": "a", "label": "x", "prediction": "x", "confidence": sure})
    digits = Diagnostics.of(known, known[:0], sure).digits
    assert [f"{value:.{digits}g}" for value in sure] == ["0.5", "0.99991", "0.999992", "0.999999"]
