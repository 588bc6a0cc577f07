"""`lotinsts` and `baselines` under a plain runner, on files in the LoT-insts release's layout."""

import itertools

import pandas as pd
import pytest
import yaml

from wildtext.baselines.naive_bayes import NaiveBayes
from wildtext.charbert.model import CharBert
from wildtext.cli import pipelines
from wildtext.evaluation.methods import METHODS

TOWNS = [a + b for a in ("ald", "bry", "cor", "dun") for b in ("mouth", "wick", "stead")]
KNOWN, UNKNOWN = TOWNS[:8], TOWNS[8:]
FORMS = ["university of {}", "{} university", "physics, {} univ.", "{} law school", "optics, {}"]
BRIEF = {"schedule": {"steps": 3, "batch_size": 8}}
PARAMETERS = {
    "sources": {"mentions": "release"},
    **dict.fromkeys(["pretraining", "classifier", "contrastive"], BRIEF),
    **dict.fromkeys(["bert_classifier", "further_pretraining"], BRIEF),
    "cleaning": {"replace": {"short": {"pattern": "university", "with": "univ"}}},
    "fasttext": {"epochs": 100},
    "scool": {"all_words_weight": [1.0], "fuzzy_weight": [1.0], "threshold": [0.9, 1.0]},
    "companydepot": {"leaves": [4], "accept_above": [None]},
    "naive_bayes": {"smoothing": [0.1], "class_prior": [False]},
    "evaluation": {"resamples": 5},
}


def pairs(towns):
    return [
        (f"{left} college", f"college of {right}", int(left == right))
        for left, right in itertools.product(towns, repeat=2)
    ]


def write_release(folder):
    # The last test string has a wrong label, which only the given split can score against.
    test = [(f"music, {town} campus", town) for town in KNOWN[:7]] + [("art, aldwick", KNOWN[7])]
    files = {
        "train/train_part.txt": [(form.format(town), town) for town in KNOWN for form in FORMS],
        "dev/dev.txt": [(f"{town} medical school", town) for town in KNOWN],
        "dev/dev_osv.txt": pairs(KNOWN[:2]),
        "test/csc_test.txt": test,
        "test/test_osc.txt": [(*row, 0) for row in test[:4]]
        + [(f"{town} college", town, 1) for town in UNKNOWN],
        "test/test_osv.txt": [*pairs(KNOWN[2:4]), ("aldwick", "aldwick univ", 0)],
    }
    for name, rows in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join("\t\t".join(map(str, row)) + "\n" for row in rows))


@pytest.fixture(scope="module")
def project(tmp_path_factory, run_plainly):
    folder = tmp_path_factory.mktemp("project")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        pipelines.init()
        write_release(folder / "release")
        (folder / "conf/local/parameters.yml").write_text(yaml.safe_dump(PARAMETERS))
        run_plainly(folder, "lotinsts", "baselines")
    return folder


@pytest.fixture(scope="module")
def table(project):
    return pd.read_csv(project / "data/08_reporting/sample/comparison.csv", index_col="model")


def test_one_table_has_every_method(table):
    assert list(table.index) == list(METHODS)
    assert table[["csc_macro_f1_overall", "strings_per_second"]].notna().all(axis=None)
    for column in ("osc_auc_overall", "osv_accuracy_overall"):
        assert list(table.index[table[column].isna()]) == ["scool", "companydepot"]


@pytest.mark.parametrize("model", METHODS)
def test_every_confidence_is_from_zero_to_one(project, model):
    (folder,) = project.glob(f"data/07_*/sample/{model}_predictions/*/*/")
    assert pd.read_parquet(folder).query("split != 'pairs'")["confidence"].between(0, 1).all()


def test_a_model_has_its_corpus_rules_without_the_hooks(project):
    (folder,) = project.glob("data/06_models/sample/naive_bayes/*/*/")
    assert NaiveBayes.load(folder).rules.replace["short"].replacement == "univ"


def test_the_given_splits_and_pairs_are_the_ones_scored(table):
    assert table.loc[["naive_bayes", "scool"], "csc_accuracy_overall"].tolist() == [7 / 8] * 2
    assert table.loc["naive_bayes", "osv_accuracy_overall"] == 4 / 5


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("no_pretraining", {}),
        ("no_resampling", {}),
        ("no_word_positions", {"word_positions": False}),
        ("no_stem", {"stem": None}),
    ],
)
def test_an_ablation_changes_nothing_else_in_the_architecture(project, name, changes):
    def shape(model):
        (folder,) = (project / "data/06_models/sample" / model).rglob("encoder")
        return CharBert.load(folder).shape

    assert shape(f"char_bert_{name}") == shape("char_bert").model_copy(update=changes)
