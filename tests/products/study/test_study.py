import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from wildtext.common.errors import WildtextError
from wildtext.products.study import cells, published, tables
from wildtext.products.study.bench import Bench
from wildtext.products.study.grid import run_grid
from wildtext.products.study.settings import Grid, StudySettings
from wildtext.products.study.store import Store

NOISES = ["last_epoch", "multi_epoch", "multi_model", "similarity"]


def grid(**block):
    return Grid(run="only", parts={"only": [block]})


@pytest.fixture
def bench(products, tmp_path):
    def bench(each_class=False, **settings):
        noise = {"classifier": "ngram", "models": 2, "each_class": each_class}
        chosen = StudySettings(**{"encoder": None, "noise": noise, **settings})
        return Bench(products, chosen, Store(tmp_path))

    return bench


@pytest.mark.parametrize("noise", NOISES)
def test_noise_lands_on_its_rate_overall_or_in_each_class(bench, encoder, noise):
    true = bench().split("random")[0].labels
    wrong = bench(encoder=encoder).noisy_labels("random", noise, 0.3, seed=1) != true
    assert wrong.mean() == pytest.approx(0.3, abs=0.005)
    wrong = bench(each_class=True).noisy_labels("random", noise, 0.3, seed=1) != true
    assert np.abs(np.bincount(true, wrong) - 0.3 * np.bincount(true)).max() <= 1


def test_a_rerun_makes_only_the_cells_whose_settings_changed(bench, monkeypatch):
    ran, measure = [], cells._measure
    monkeypatch.setattr(cells, "_measure", lambda c, b: ran.append(c.method) or measure(c, b))
    wanted = grid(noises=["similarity"], rates=[0.2], methods=["base", "plc", "den+plc", "robust"])
    first = run_grid(wanted, {"shop": bench()})
    assert len(ran) == 4
    pd.testing.assert_frame_equal(run_grid(wanted, {"shop": bench()}), first)
    assert len(ran) == 4
    run_grid(wanted, {"shop": bench(methods={"plc": {"window": 3}})})
    assert ran[4:] == ["plc", "den+plc"]


def test_a_method_sees_noisy_labels_and_is_scored_on_clean_ones(bench):
    results = run_grid(grid(noises=["none", "multi_model"], rates=[1]), {"shop": bench()})
    assert results["rate"].tolist() == [0, 1]
    assert results["macro_f1"][0] > 0.9
    assert results["macro_f1"][1] < 0.1


def test_mistakes_in_the_grid_are_named(bench):
    with pytest.raises(WildtextError, match=r"sources\.products\.wdc"):
        run_grid(grid(datasets=["wdc"]), {"shop": bench()})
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
