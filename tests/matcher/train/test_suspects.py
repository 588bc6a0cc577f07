import pandas as pd
import pytest

import wildtext

PLANTED = {3: "Norvo S8+ 64GB", 100: "Omnia X2 128GB", 201: "Brisk S8 128GB"}


@pytest.fixture(scope="module")
def audited(phones):
    rows = phones().assign(truth=lambda rows: rows["label"], row="theirs")
    for number, label in PLANTED.items():
        rows.loc[number, "label"] = label
    rows.loc[50, "label"], rows.loc[60, "text"] = None, ""
    return wildtext.audit(rows)


def test_wrong_labels_come_first_with_the_right_one_suggested(audited):
    flagged = audited[audited["flagged"]]
    assert {100, 201} <= set(flagged.index) <= set(PLANTED) == set(audited.index[:3])
    assert flagged["suggested_label"].equals(flagged["truth"])
    assert audited["suspicion"].is_monotonic_decreasing


def test_every_row_comes_back_with_its_own_columns(audited, phones):
    assert sorted(audited["row"]) == list(range(1, len(phones()) + 1))
    assert set(audited["input_row"]) == {"theirs"}


def test_a_row_without_a_label_gets_a_suggestion_and_one_without_a_string_none(audited):
    assert audited.loc[[50, 60], "suspicion"].tolist() == [0, 0]
    assert audited.loc[[50, 60], "suggested_label"].tolist() == [audited.loc[50, "truth"], ""]


def test_a_clean_table_has_no_flags_and_an_outvoted_copy_is_first(phones):
    rows = phones(["Norvo", "Tarn"])
    assert not wildtext.audit(rows)["flagged"].any()
    copies = pd.DataFrame(
        {"text": "the cheap one", "label": ["Tarn S8 64GB"] * 4 + ["Tarn S9 64GB"]}
    )
    first = wildtext.audit(pd.concat([rows, copies])).iloc[0]
    assert (first["text"], first["label"]) == ("the cheap one", "Tarn S9 64GB")
