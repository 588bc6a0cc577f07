"""What the product paper claims in its Sections 4 and 6, tested on the cells that have been run."""

from math import sqrt

import pandas as pd
from scipy.stats import t

from wildtext.common.claims import Evidence, Gap, claims_table
from wildtext.products.study.settings import SAMPLE
from wildtext.products.study.tables import HIGH_RATE

_RESISTANT = ["seal", "plc", "ctp"]
_EASY, _HARD = ["last_epoch", "similarity"], ["multi_epoch", "multi_model"]
_CONDITION = ["dataset", "classifier", "noise", "rate", "method"]


def product_claims(cells: pd.DataFrame) -> pd.DataFrame:
    """The paper's claims are about LSTM-CNNs. Any other classifier gets rows of its own."""
    # Seeds share their test rows and the models behind the noise, so they are averaged.
    scores = cells[cells["split"] == "random"].groupby(_CONDITION)["macro_f1"].mean()
    clean = _where(scores, noise="none", method="base")
    others = sorted(set(cells.loc[cells["noise"] != "none", "classifier"]) - {"lstm_cnn"})
    claims: dict[str, Evidence] = {
        "On clean labels, BERT beats LSTM-CNNs": [
            _lead(clean, "classifier", "transformer", "lstm_cnn")
        ]
    }
    for name in ["lstm_cnn", *others]:
        found = _under_noise(_where(scores, classifier=name))
        claims |= {f"With {name}, {claim}": evidence for claim, evidence in found.items()}
    return claims_table(claims, synthetic=SAMPLE in set(cells["dataset"]))


def _under_noise(scores: pd.Series) -> dict[str, Evidence]:
    rates = scores.index.get_level_values("rate")
    low, high = scores[(rates > 0) & (rates < HIGH_RATE)], scores[rates >= HIGH_RATE]
    base = _where(low, method="base")
    methods = low.unstack("method").reindex(columns=["base", *_RESISTANT])
    gain = (methods[_RESISTANT].mean(axis="columns", skipna=False) - methods["base"]).dropna()
    return {
        "Base does worse at rate 0.4 than at 0.2": [_lead(base, "rate", 0.2, 0.4)],
        "similarity noise harms Base more than each other noise": [
            _lead(base, "noise", other, "similarity") for other in ["last_epoch", *_HARD]
        ],
        "noise-resistant training gains least under multi-epoch and multi-model noise": [
            _lead(gain, "noise", easy, hard) for easy in _EASY for hard in _HARD
        ],
        "DeN improves on Base": [_lead(low, "method", "den", "base")],
        "SEAL, PLC and Co-teaching+ each improve on Base": [
            _lead(low, "method", method, "base") for method in _RESISTANT
        ],
        "DeN gains more than PLC under the model-based noises": [
            _lead(low.drop("similarity", level="noise", errors="ignore"), "method", "den", "plc")
        ],
        "Co-teaching+ is the best of the four methods": [
            _lead(low, "method", "ctp", other) for other in ("den", "seal", "plc")
        ],
        "Co-teaching+ still improves on Base at high rates": [_lead(high, "method", "ctp", "base")],
    }


def _where(scores: pd.Series, **levels: str) -> pd.Series:
    for level, value in levels.items():
        scores = scores[scores.index.get_level_values(level) == value]
    return scores


def _lead(scores: pd.Series, level: str, first: str | float, second: str | float) -> Gap | str:
    """A paired t interval, over the pairs of cells that differ in `level` alone."""
    pairs = scores.unstack(level).reindex(columns=[first, second]).dropna()
    gaps = pairs[first] - pairs[second]
    if len(gaps) < 2:
        return f"too few cells compare {first} with {second}"
    margin = t.ppf(0.975, len(gaps) - 1) * gaps.std() / sqrt(len(gaps))
    return Gap(f"{first} minus {second}, {len(gaps)} pairs", gaps.mean(), margin)
