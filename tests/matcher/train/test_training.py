import shutil

import pandas as pd
import pytest

import wildtext
from wildtext import Matcher, WildtextError
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record


def answers(matcher, texts, **options):
    return [[match.id for match in result.matches] for result in matcher.match(texts, **options)]


def table(*rows):
    return pd.DataFrame(rows, columns=["text", "label"])


FIRMS = [
    ("3M Company", "3M"),
    ("3M Co.", "3M"),
    ("O2 UK Ltd", "O2"),
    ("Telefonica O2", "O2"),
    ("X Corp.", "X"),
    ("Harrowgate Steel Ltd", "Harrowgate Steel"),
    ("HARROWGATE STEEL LIMITED", "Harrowgate Steel"),
    ("Pellam Foods Inc", "Pellam Foods"),
]


def test_new_strings_are_told_apart_by_number_sign_and_size(trained, phones):
    new = phones(each=2, seed=1).query("text not in @known", local_dict={"known": phones()["text"]})
    found = answers(trained[0].matcher, new["text"])
    assert sum(own == [label] for own, label in zip(found, new["label"], strict=True)) > 0.95 * len(
        new
    )


def test_strings_of_unseen_classes_are_refused(trained, phones):
    strangers = [*phones(["Zephyr"], each=1)["text"], "norvo s7 64gb black", "garden hose 25m"]
    assert sum(map(bool, answers(trained[0].matcher, strangers))) <= 1


def test_every_labelled_string_gets_its_label_however_it_is_cased(trained, phones):
    rows = phones()
    for texts in (rows["text"], " " + rows["text"].str.upper()):
        assert answers(trained[0].matcher, texts) == [[label] for label in rows["label"]]


def test_a_string_gets_one_class_where_every_row_has_one(trained):
    (result,) = trained[0].matcher.match(["norvo s9"], min_confidence=0)
    assert len(result.matches) == 1 and result.candidates
    assert sum(match.confidence for match in result.matches + result.candidates) < 1.001


def test_a_copy_of_the_folder_answers_as_the_training_did(trained, phones, tmp_path):
    training, folder = trained
    copy = Matcher.load(shutil.copytree(folder, tmp_path / "another name"))
    texts = phones(seed=2)["text"][::7]
    assert copy.match(texts) == training.matcher.match(texts)
    assert copy.threshold == training.matcher.threshold


def test_damage_to_what_was_learnt_is_noticed(trained, tmp_path):
    copy = shutil.copytree(trained[1], tmp_path / "copy")
    (copy / "learned" / "labels.arrow").write_text("text,label")
    with pytest.raises(WildtextError, match="damaged"):
        Matcher.load(copy)


def test_the_order_of_rows_changes_nothing(trained, phones):
    again = wildtext.train(phones().sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(again.predictions, trained[0].predictions)


def test_retraining_keeps_the_test_strings_and_compares_on_them(trained, phones, tmp_path):
    first, folder = trained[0], shutil.copytree(trained[1], tmp_path / "model")
    more = pd.concat([phones(), phones(["Zephyr", "Norvo"], seed=5)])
    second = wildtext.train(more, folder, report=tmp_path / "report.html")
    tested = set(first.predictions.query("is_known")["text"])
    assert set(second.comparison["text"]) == tested
    assert second.comparison["right_before"].mean() == pytest.approx(first.scores["accuracy"])
    assert "Beside the last model" in (tmp_path / "report.html").read_text()


def test_a_failed_save_leaves_the_last_model(trained, tmp_path, monkeypatch):
    folder = shutil.copytree(trained[1], tmp_path / "model")

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("wildtext.common.storage.write_manifest", interrupt)
    with pytest.raises(KeyboardInterrupt):
        wildtext.train(table(*FIRMS), folder)
    assert answers(Matcher.load(folder), ["tarn x2+ 64 gb"]) == [["Tarn X2+ 64GB"]]


def test_a_few_rows_of_short_names_give_a_model_and_no_score():
    training = wildtext.train(table(*FIRMS))
    texts = [
        "3M",
        "o2",
        "X",
        "3M Company Ltd",
        "Harrowgate Stel",
        "Pellam Foods",
        "Orrin Glass Ltd",
    ]
    assert answers(training.matcher, texts) == [
        *(["3M"], ["O2"], ["X"], ["3M"], ["Harrowgate Steel"], ["Pellam Foods"], [])
    ]
    assert training.scores == {} and "too few for a score" in str(training)


def test_short_labels_count_as_names():
    matcher = wildtext.train(table(("HP Inc", "HP"), ("3M Co", "3M"), ("BP plc", "BP"))).matcher
    assert answers(matcher, ["HP Inc.", "BP Ltd"]) == [["HP"], ["BP"]]


def test_one_row_for_each_class_is_enough(phones):
    training = wildtext.train(phones(each=1))
    new = phones(each=1, seed=3)
    found = answers(training.matcher, new["text"])
    assert sum(own == [label] for own, label in zip(found, new["label"], strict=True)) > 0.8 * len(
        new
    )


def test_a_label_is_honoured_against_all_similarity():
    rows = table(*FIRMS, ("Pellam Foods Ltd", "3M"), ("Harrowgate Steel plc", "none"))
    texts = ["Pellam Foods Ltd", "Harrowgate Steel plc"]
    assert answers(wildtext.train(rows).matcher, texts) == [["3M"], []]


def test_rows_with_several_labels_get_them_all():
    rows = table(*FIRMS, ("3M and O2", "3M|O2"))
    assert answers(wildtext.train(rows).matcher, ["3m and o2"]) == [["3M", "O2"]]


def test_a_registry_gives_names_and_classes_that_no_row_has():
    names = {"h": "Harrowgate Steel", "p": "Pellam Foods", "o": "Orrin Glassworks"}
    registry = registry_table(new_record(*pair) for pair in names.items())
    rows = table(("HG Steel", "h"), ("Pellam Foods Inc", "pellam foods"), ("Who", "w"))
    training = wildtext.train(rows, registry=registry)
    results = training.matcher.match(["HG Steel", "Pellam Foods Inc", "Orrin Glassworks Ltd"])
    assert [result.matches[0].name for result in results] == list(names.values())
    assert training.left_out == {"with a label that the registry lacks": 1}


def test_the_report_shows_thresholds_and_keeps_users_text_as_text(trained, tmp_path):
    page = trained[1].with_suffix(".html").read_text()
    assert "Unknown strings accepted" in page and f"{trained[0].matcher.threshold:g}" in page
    rows = table(*FIRMS, ("<script>", "3M"), ("<script>", "O2"))
    assert "&lt;script&gt;" in wildtext.train(rows).html()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "none of the 0 rows"),
        ([("a", ""), ("", "b")], "1 without a label, 1 without a string"),
        ([("Acme", "Acme"), ("Acme Ltd", "ACME")], "needs two classes"),
        ([("Acme", "1"), ("Bolt", "2"), ("Crux", "3")], "no class has two strings"),
    ],
)
def test_a_table_that_teaches_nothing_says_what_it_lacks(rows, message):
    with pytest.raises(WildtextError, match=message):
        wildtext.train(table(*rows))


def test_names_that_label_themselves_give_no_score(phones):
    names = phones(each=1)["label"]
    training = wildtext.train(pd.DataFrame({"text": names.str.upper(), "label": names}))
    assert training.scores == {} and "too few for a score" in str(training)
    assert answers(training.matcher, ["tarn x2+ 64 gb silver"]) == [["Tarn X2+ 64GB"]]


def test_a_trained_model_keeps_the_evidence_besides_names():
    own = {"domains": ["orrin.example"], "external_ids": [{"type": "wikidata", "all": ["Q987654"]}]}
    gone = {"status": "withdrawn", "relationships": [("successor", "orrin", "")]}
    records = [
        *(new_record(label, label) for label in dict(map(reversed, FIRMS))),
        new_record("orrin", "Orrin Glassworks", **own),
        new_record("gone", "Thistledown Bottling", **gone),
        new_record("leeds", "Quillex Optics", place={"name": "Leeds", "country_code": "GB"}),
        new_record("lyon", "Quillex Optics", place={"name": "Lyon", "country_code": "FR"}),
    ]
    matcher = wildtext.train(table(*FIRMS), registry=registry_table(records)).matcher
    texts = ["ann@orrin.example", "wikidata Q987654", "Thistledown Bottling Ltd"]
    assert answers(matcher, texts) == [["orrin"]] * 3
    places = {"cities": ["Leeds", "Lyon"], "countries": ["GB", "FR"]}
    assert answers(matcher, ["Quillex Optics"] * 2, **places) == [["leeds"], ["lyon"]]


def test_labels_for_little_of_a_registry_of_institutions_only_add_examples(registry, labelled):
    rows = [(f"Unit {number}, Oxbarrow Laboratory, Leeds", "quillon") for number in range(4)]
    trained = wildtext.train(table(*rows), registry=registry).matcher
    texts = ["Kirano University; Pellucid Observatory", "Oxbarrow Laboratory", "BRIT, Boston"]
    assert trained.match(texts) == Matcher.build(registry, labelled(rows)).match(texts)


def test_corrections_train_a_stored_model_and_overrule_its_examples(tmp_path):
    wildtext.train(table(*FIRMS), tmp_path / "model")
    corrections = table(("telefonica o2", "X"), ("HG Metals", "Harrowgate Steel"), ("cash", "none"))
    wildtext.train(corrections, tmp_path / "model", registry=tmp_path / "model")
    texts = ["Telefonica O2", "HG Metals Ltd", "cash", "3M Co."]
    found = answers(Matcher.load(tmp_path / "model"), texts)
    assert found == [["X"], ["Harrowgate Steel"], [], ["3M"]]
