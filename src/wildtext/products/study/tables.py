"""The product paper's Tables 1 to 6 from our cells, with the published rows among them."""

from typing import get_args

import pandas as pd

from wildtext.products.study import published
from wildtext.products.study.settings import MethodName

# Table 6 is for this rate and above; Tables 4 and 5 are for those below.
HIGH_RATE = 0.5

_CONDITION = ["dataset", "split", "rate", "classifier", "source"]


def datasets_table(datasets: pd.DataFrame) -> pd.DataFrame:
    """Table 1."""
    table = _beside(datasets, published.datasets())
    return table.sort_values(["dataset", "source"]).set_index(["dataset", "source"]).reset_index()


def clean_table(cells: pd.DataFrame) -> pd.DataFrame:
    """Table 2: each classifier on clean labels, and `robust`."""
    scores = _scores(cells).query("noise == 'none'")
    model = scores["classifier"].where(
        scores["method"] == "base", scores["classifier"] + " " + scores["method"]
    )
    table = scores.pivot_table("macro_f1", ["dataset", "split", "source"], model.rename("model"))
    return table.rename_axis(columns=None).reset_index()


def denoising_table(cells: pd.DataFrame) -> pd.DataFrame:
    """Table 3: how much of the noise DeN removes, and how much of the data."""
    den = cells.query("method == 'den' and wrong_share > 0")
    measured = den.assign(
        noise_reduction=1 - den["denoised_wrong_share"] / den["wrong_share"],
        data_reduction=den["removed_share"],
    )
    table = _beside(measured, published.denoising().assign(split="random", classifier="lstm_cnn"))
    return table.groupby(_CONDITION)[["noise_reduction", "data_reduction"]].mean().reset_index()


def noise_table(cells: pd.DataFrame) -> pd.DataFrame:
    """Table 4: each method under each noise."""
    scores = _scores(cells).query("noise != 'none' and rate < @HIGH_RATE")
    return _by_method(scores, ["noise", *_CONDITION])


def improvement_table(cells: pd.DataFrame) -> pd.DataFrame:
    """Table 4's API: each method's gain as a share of Base, averaged over the data sets."""
    table = noise_table(cells).set_index(["noise", *_CONDITION])
    if "base" not in table:
        return pd.DataFrame()
    gains = table.drop(columns="base").div(table["base"], axis=0) - 1
    return gains.groupby(["noise", *_CONDITION[1:]]).mean().dropna(how="all").reset_index()


def mean_table(cells: pd.DataFrame, high_rates: bool) -> pd.DataFrame:
    """Tables 5 and 6: the mean over the noises, where a method met all that the grid has."""
    scores = _scores(cells).query("noise != 'none' and (rate >= @HIGH_RATE) == @high_rates")
    noises = scores.groupby([*_CONDITION, "method"])["noise"].transform("nunique")
    complete = noises == cells.query("noise != 'none'")["noise"].nunique()
    return _by_method(scores[complete | (scores["source"] == "published")], _CONDITION)


def _scores(cells: pd.DataFrame) -> pd.DataFrame:
    """Macro F1 averaged over the seeds, and the published scores."""
    names = ["dataset", "split", "classifier", "noise", "rate", "method"]
    return _beside(cells.groupby(names)["macro_f1"].mean().reset_index(), published.scores())


def _beside(measured: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    paper = paper[paper["dataset"].isin(measured["dataset"])]
    both = [measured.assign(source="measured"), paper.assign(source="published")]
    return pd.concat(both, ignore_index=True)


def _by_method(scores: pd.DataFrame, index: list[str]) -> pd.DataFrame:
    table = scores.pivot_table("macro_f1", index, "method").rename_axis(columns=None)
    methods = dict.fromkeys([*get_args(MethodName), *table.columns])
    return table[[method for method in methods if method in table]].reset_index()
