from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from wildtext.common.errors import WildtextError
from wildtext.evaluation.comparison import Results, comparison_table, metrics_table, summary
from wildtext.evaluation.figures import long_tail, open_set_roc
from wildtext.evaluation.interface import Predictions
from wildtext.evaluation.report import Corpus, html_report
from wildtext.evaluation.scoring import Evaluation, HeldOut, score_model

FUNNEL = pd.DataFrame({"stage": ["voted"], "strings": [1200], "classes": [30]})


class FirstLetter:
    """Answers with a string's first letter, and is surer of a longer string."""

    def predict(self, texts):
        return Predictions([text[0] for text in texts], np.array([len(text) for text in texts]))


class OpenFirstLetter(FirstLetter):
    def save(self, folder): ...

    def load(self, folder): ...

    def distances(self, left, right):
        return np.array([abs(len(a) - len(b)) for a, b in zip(left, right, strict=True)])


def frame(columns, *rows):
    return pd.DataFrame(rows, columns=columns.split())


DATA = HeldOut(
    valid=frame("text label subset", ("<script>x", "a", "many"), ("ax", "a", "many")),
    test=frame(
        "text label subset",
        ("a1", "a", "many"),
        ("a2", "a", "many"),
        ("b1", "b", "few"),
        ("a3", "c", "few"),
    ),
    osc_test=frame(
        "text label is_open subset",
        ("x", "y", True, "frequent"),
        ("xx", "x", False, "frequent"),
        ("xxx", "z", True, "rare"),
        ("xxxx", "x", False, "medium"),
    ),
    osv_valid=frame("left right same", ("x", "y", True), ("x", "yy", False)),
    osv_test=frame("left right same", ("x", "yy", True), ("x", "yyyy", False)),
)


def score(model, data=DATA):
    return score_model(model, data, Evaluation(resamples=20), seed=0)[0]


def values(scores):
    return {(each.task, each.metric, each.subset): each.value for each in scores.measures}


@pytest.fixture(scope="module")
def results():
    scores = score(OpenFirstLetter())
    models = {"scool": score(FirstLetter()), "char_bert": scores, "char_bert_no_stem": scores}
    return Results(scores=models, unscored=["fasttext"])


class Memory(FirstLetter):
    """Knows a new class only if given three strings, and would know a leaked one by heart."""

    is_extensible = True

    def __init__(self, examples=None):
        self.examples = examples or {}

    def with_classes(self, examples):
        return Memory(examples)

    def predict(self, texts):
        answers, own = super().predict(texts), self.examples.get("new", [])
        assert not set(own).intersection(texts)
        labels = ["new" if len(own) >= 3 and first == "n" else first for first in answers.labels]
        return Predictions(labels, answers.confidence)


def test_new_classes_are_scored_on_other_strings_than_they_were_added_from():
    unseen = [(f"n{number}", "new", True, "medium") for number in range(8)]
    open_set = pd.concat([DATA.osc_test, frame("text label is_open subset", *unseen)])
    found = values(score(Memory(), replace(DATA, osc_test=open_set)))
    new = {subset: value for (task, _, subset), value in found.items() if task == "new"}
    assert new == {"1_shot": 0, "3_shot": 1, "5_shot": 1, "known": 3 / 4}


def test_the_three_tasks_by_hand():
    assert values(score(OpenFirstLetter())) == pytest.approx(
        {
            ("csc", "accuracy", "overall"): 3 / 4,
            ("csc", "accuracy", "many"): 1,
            ("csc", "accuracy", "few"): 1 / 2,
            ("csc", "macro_f1", "overall"): (4 / 5 + 1 + 0) / 3,
            ("csc", "macro_f1", "many"): 1,
            ("csc", "macro_f1", "few"): 1 / 2,
            ("valid", "accuracy", "overall"): 1 / 2,
            ("valid", "accuracy", "many"): 1 / 2,
            ("valid", "macro_f1", "overall"): 2 / 3,
            ("valid", "macro_f1", "many"): 2 / 3,
            ("osc", "auc", "overall"): 3 / 4,
            ("osc", "auc", "frequent"): 1,
            # A threshold chosen on the test pairs would get both right.
            ("osv", "accuracy", "overall"): 1 / 2,
        }
    )


def test_open_sets_need_distances_and_strings():
    no_open_set = replace(DATA, osc_test=DATA.osc_test[:0], osv_valid=DATA.osv_valid[:0])
    for scores in (score(FirstLetter()), score(OpenFirstLetter(), no_open_set)):
        assert {task for task, _, _ in values(scores)} == {"csc", "valid"}


def test_a_model_that_learnt_nothing_gets_no_open_set_score():
    class Blank(OpenFirstLetter):
        def predict(self, texts):
            return Predictions(["a"] * len(texts), np.zeros(len(texts)))

        def distances(self, left, right):
            return np.full(len(left), 0.5)

    assert {task for task, _, _ in values(score(Blank()))} == {"csc", "valid"}


def test_every_prediction_is_kept():
    _, table = score_model(OpenFirstLetter(), DATA, Evaluation(resamples=20), seed=0)
    sizes = {"test": 4, "valid": 2, "open": 2, "known": 2, "pairs": len(DATA.osv_test)}
    assert table["split"].value_counts().to_dict() == sizes
    assert table.iloc[5].dropna().to_dict() == {
        "split": "test",
        "subset": "few",
        "text": "a3",
        "label": "c",
        "prediction": "a",
        "confidence": 2,
    }


def test_an_empty_test_set_is_refused():
    with pytest.raises(WildtextError, match="the test set is empty"):
        score(FirstLetter(), replace(DATA, test=DATA.test[:0]))


def test_sample_errors_come_from_the_validation_set():
    assert [mistake.text for mistake in score(FirstLetter()).mistakes] == ["<script>x"]


def test_metrics_csv_keeps_its_contract(results):
    lines = metrics_table(results, FUNNEL).to_csv(index=False).splitlines()
    assert lines[:4] == [
        "task,model,subset,metric,value",
        "corpus,voted,overall,strings,1200",
        "corpus,voted,overall,classes,30",
        "csc,scool,overall,accuracy,0.75",
    ]
    assert "osv,char_bert,overall,accuracy,0.5" in lines
    assert not any("no_stem" in line for line in lines)


def test_the_comparison_has_every_model_with_intervals(results):
    table = comparison_table(results).set_index("model")
    assert list(table.index) == ["scool", "char_bert", "char_bert_no_stem"]
    low, value, high = (table[f"csc_accuracy_overall{end}"] for end in ("_low", "", "_high"))
    assert ((low < value) & (value < high)).all()
    assert table["osc_auc_overall"].isna().tolist() == [True, False, False]


def test_only_generated_data_is_marked_synthetic(results):
    real = results.model_copy(deep=True)
    real.scores["scool"].sources = ["train.parquet"]
    assert "Synthetic" in summary(results)
    assert "Synthetic" not in summary(real)
    assert "synthetic" in open_set_roc(results).get_suptitle()


def test_the_report_is_self_contained_and_shows_markup_as_text(results):
    losses = FUNNEL.assign(rule="tags", reason="Has a tag", examples="<script>y")
    corpus = Corpus(FUNNEL, FUNNEL, losses, FUNNEL, {"a": "A&M <b>"}, changes="<i>lost</i>")
    figures = long_tail([1, 1, 2, 900], synthetic=True), open_set_roc(results)
    page = html_report(results, corpus, *figures, public_sets=FUNNEL, claims=FUNNEL)
    for text in (
        "&lt;script&gt;x",
        "&lt;script&gt;y",
        "A&amp;M &lt;b&gt;",
        "&lt;i&gt;lost",
        "fasttext",
        "Synthetic",
    ):
        assert text in page
    assert page.count("The most confused pairs") == len(results.scores)
    assert "<script" not in page
    assert page.count('src="') == page.count('src="data:image/png') == 2
