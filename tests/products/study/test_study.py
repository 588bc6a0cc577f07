import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from wildtext.common import fingerprint
from wildtext.common.errors import WildtextError
from wildtext.products.data import choose_test_rows
from wildtext.products.study import published, tables
from wildtext.products.study.cache import Cache
from wildtext.products.study.cells import train_grid
from wildtext.products.study.classifiers.ngram import NgramClassifier
from wildtext.products.study.classifiers.settings import ClassifierSettings
from wildtext.products.study.experiment import Experiment
from wildtext.products.study.methods.coteaching import CoTeachingPlus
from wildtext.products.study.noise.generators import corrupt_grid
from wildtext.products.study.scores import score_cells
from wildtext.products.study.settings import Grid, MethodSettings, NoiseSettings

NOISES = ["last_epoch", "multi_epoch", "multi_model", "similarity"]
CHEAP = {"classifier": "ngram", "models": 2}


def grid(**block):
    return Grid(run="only", parts={"only": [block]})


@pytest.fixture
def shop_study(products, encoder, tmp_path):
    test_rows = {"random": choose_test_rows(products, "random", 0.1, seed=0)}
    return {"shop": Experiment(products, test_rows, ClassifierSettings(), encoder, Cache(tmp_path))}


@pytest.fixture
def run(shop_study):
    def run(wanted, **methods):
        noises = corrupt_grid(wanted, shop_study, NoiseSettings(**CHEAP))
        return score_cells(train_grid(wanted, shop_study, noises, MethodSettings(**methods)))

    return run


@pytest.mark.parametrize("noise", NOISES)
def test_noise_lands_on_its_rate_in_each_class_or_else_overall(shop_study, noise):
    def true_and_wrong(**settings):
        wanted = grid(noises=[noise], rates=[0.3], seeds=[1])
        made = corrupt_grid(wanted, shop_study, NoiseSettings(**CHEAP, **settings)).iloc[0]
        return made["true"], made["given"] != made["true"]

    true, wrong = true_and_wrong()
    in_each_class = np.abs(np.bincount(true, wrong) - 0.3 * np.bincount(true)).max() <= 1
    assert in_each_class == (noise != "similarity")
    assert true_and_wrong(each_class=False)[1].mean() == pytest.approx(0.3, abs=0.005)


def test_a_rerun_trains_only_the_cells_whose_settings_or_code_changed(run, monkeypatch):
    methods = ["base", "plc", "den+plc", "robust"]
    wanted = grid(noises=["similarity"], rates=[0.2], methods=methods)

    def trained_again(**settings):
        cells = run(wanted, **settings)
        return cells["method"][cells["seconds"] != first["seconds"]].tolist()

    def with_plc_edited(name):
        digests, imports = read_module(name)
        return {name: "edited"} if name.endswith("methods.plc") else digests, imports

    first, read_module = run(wanted), fingerprint._read_module
    assert trained_again() == []
    assert trained_again(plc={"window": 3}) == ["plc", "den+plc"]
    monkeypatch.setattr(fingerprint, "_read_module", with_plc_edited)
    assert trained_again() == ["plc", "den+plc"]


def test_base_den_and_seal_share_their_first_training(run, monkeypatch):
    trained, train = [], NgramClassifier.train
    monkeypatch.setattr(NgramClassifier, "train", lambda *a: trained.append(a[-1]) or train(*a))
    run(grid(noises=["similarity"], rates=[0.3], methods=["base", "den", "seal"]))
    assert trained == [0, 0, 1, 2, 3]


def test_a_score_is_never_taken_from_the_cache(run, monkeypatch):
    assert run(grid())["macro_f1"].item() > 0.9
    monkeypatch.setattr("wildtext.products.study.scores.macro_f1", lambda *_: 0.0)
    assert run(grid())["macro_f1"].item() == 0


def test_a_method_sees_noisy_labels_and_is_scored_on_clean_ones(run):
    results = run(grid(noises=["none", "multi_model"], rates=[1]))
    assert results["rate"].tolist() == [0, 1]
    assert results["macro_f1"][0] > 0.9
    assert results["macro_f1"][1] < 0.1


def test_co_teaching_is_told_the_noise_that_den_leaves(run, monkeypatch):
    told, train = [], CoTeachingPlus.train

    def listening(*arguments, noise_rate):
        told.append(noise_rate)
        return train(*arguments, noise_rate)

    monkeypatch.setattr(CoTeachingPlus, "train", listening)
    cells = run(grid(noises=["similarity"], rates=[0.3], methods=["ctp", "den+ctp"]))
    assert told == [cells["wrong_share"][0], cells["denoised_wrong_share"][1]]
    assert told[1] < told[0]


def test_test_words_get_their_glove_vectors_too(shop_study, tmp_path):
    experiment = shop_study["shop"]
    train, test = (" ".join(rows.titles).lower().split() for rows in experiment.split("random"))
    unseen = min(set(test) - set(train))
    experiment.glove = tmp_path / "glove.txt"
    experiment.glove.write_text(f"{unseen} 1 2\nunused 3 4\n")
    assert list(experiment.classifier("lstm_cnn").vectors) == [unseen]


def test_mistakes_in_the_grid_are_named(run):
    with pytest.raises(WildtextError, match=r"sources\.products\.wdc"):
        run(grid(datasets=["wdc"]))
    with pytest.raises(ValidationError, match="no part is named ful"):
        Grid(run="ful", parts={"full": [{}]})
    with pytest.raises(ValidationError, match="ngram alone"):
        grid(classifiers=["lstm_cnn"], methods=["robust"])


def test_the_published_table_4_gives_the_published_table_5():
    means = published.scores().groupby(["dataset", "rate", "method"])["macro_f1"].mean()
    assert means["pricerunner", 0.2, "ctp"] == pytest.approx(0.927, abs=0.001)
    assert means["pricerunner", 0.4, "ctp"] == pytest.approx(0.865, abs=0.001)
    assert means["flipkart", 0.2, "ctp"] == pytest.approx(0.772, abs=0.001)
    assert means["flipkart", 0.4, "seal"] == pytest.approx(0.645, abs=0.001)


def test_means_are_over_seeds_then_noises_and_leave_out_a_method_that_missed_one():
    rows = [
        ("similarity", "base", 0, 0.4),
        ("similarity", "base", 1, 0.6),
        ("last_epoch", "base", 0, 0.7),
        ("similarity", "ctp", 0, 0.75),
    ]
    results = pd.DataFrame(rows, columns=["noise", "method", "seed", "macro_f1"]).assign(
        dataset="shop", split="random", classifier="ngram", rate=0.2
    )
    means = tables.mean_table(results, high_rates=False)
    assert means["base"].tolist() == pytest.approx([0.6])
    assert "ctp" not in means
    assert tables.improvement_table(results)["ctp"].tolist() == pytest.approx([0.5])
