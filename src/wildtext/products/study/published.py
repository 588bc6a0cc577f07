"""The figures that Nguyen and Khatwani (2022) published. None was measured here."""

from collections.abc import Sequence

import pandas as pd

_DATASETS = ["flipkart", "wdc", "retail", "pricerunner", "shopmania", "skroutz"]
_METHODS = ["base", "den", "seal", "plc", "ctp"]

# Table 4, in percent. A line is a data set: the five methods at rate 0.2, then at 0.4.
# Flipkart's SEAL and PLC under last-epoch noise at 0.4 stand in the order that gives Table 5.
_NOISY = {
    "last_epoch": [
        (74, 82, 81, 78, 81, 55, 67, 69, 62, 66),
        (86, 86, 88, 87, 88, 68, 71, 71, 73, 77),
        (72, 76, 78, 78, 78, 59, 66, 70, 66, 71),
        (89, 94, 94, 93, 94, 71, 87, 90, 79, 91),
        (74, 71, 73, 76, 68, 59, 62, 62, 63, 56),
        (90, 94, 94, 93, 95, 77, 86, 86, 78, 92),
    ],
    "multi_epoch": [
        (73, 73, 74, 75, 75, 61, 59, 64, 62, 63),
        (81, 82, 83, 83, 82, 65, 66, 66, 65, 68),
        (79, 80, 79, 79, 80, 73, 73, 76, 74, 76),
        (91, 91, 92, 92, 92, 80, 82, 84, 82, 85),
        (76, 75, 76, 77, 67, 63, 65, 65, 62, 57),
        (95, 95, 95, 95, 95, 88, 90, 90, 88, 90),
    ],
    "multi_model": [
        (72, 74, 75, 74, 75, 57, 61, 64, 61, 63),
        (82, 83, 83, 82, 83, 65, 65, 67, 66, 67),
        (78, 79, 80, 79, 79, 70, 73, 76, 73, 74),
        (90, 91, 92, 91, 92, 80, 81, 84, 81, 84),
        (76, 75, 78, 77, 68, 66, 65, 66, 64, 57),
        (95, 95, 95, 95, 95, 90, 92, 91, 91, 92),
    ],
    "similarity": [
        (73, 76, 76, 77, 78, 55, 58, 61, 65, 67),
        (73, 74, 75, 75, 76, 58, 58, 59, 59, 60),
        (69, 75, 77, 76, 77, 57, 66, 72, 70, 72),
        (86, 91, 93, 92, 93, 72, 83, 85, 82, 86),
        (70, 70, 71, 73, 65, 57, 59, 57, 59, 50),
        (84, 89, 85, 84, 88, 68, 76, 72, 69, 76),
    ],
}
# Table 2: LSTM-CNNs and BERT-base on clean labels.
_CLEAN = [(89, 90), (92, 92), (82, 82), (96, 98), (83, 87), (96, 98)]
# Table 6: Base and Co-teaching+ at rate 0.6, averaged over the noises.
_HIGH_RATE = [(41, 45), (42, 46), (52, 60), (51, 54), (42, 42), (58, 64)]
# Table 3: DeN's reduction of noise and of data, at rate 0.2 and then at 0.4.
_DENOISING = [
    (36, 4, 29, 11),
    (28, 3, 21, 8),
    (26, 8, 30, 17),
    (48, 3, 43, 11),
    (50, 7, 43, 12),
    (44, 6, 33, 7),
]


def datasets() -> pd.DataFrame:
    """Table 1."""
    return pd.DataFrame(
        {
            "dataset": _DATASETS,
            "classes": [28, 24, 21, 10, 147, 12],
            "train": [17_682, 21_225, 41_586, 31_773, 282_095, 214_346],
            "test": [1_984, 2_372, 4_642, 3_538, 31_437, 23_824],
            "kl": [1.04, 0.34, 0.00, 0.03, 1.49, 1.10],
        }
    )


def denoising() -> pd.DataFrame:
    rows = [
        (dataset, rate, noise / 100, data / 100)
        for dataset, line in zip(_DATASETS, _DENOISING, strict=True)
        for rate, (noise, data) in ((0.2, line[:2]), (0.4, line[2:]))
    ]
    return pd.DataFrame(rows, columns=["dataset", "rate", "noise_reduction", "data_reduction"])


def scores() -> pd.DataFrame:
    """Tables 2, 4 and 6 in the shape of our own results. Table 5 is the mean of Table 4."""
    noisy = [("lstm_cnn", rate, method) for rate in (0.2, 0.4) for method in _METHODS]
    tables: list[tuple[str, list[tuple], Sequence[tuple]]] = [
        *((noise, noisy, lines) for noise, lines in _NOISY.items()),
        ("none", [("lstm_cnn", 0.0, "base"), ("transformer", 0.0, "base")], _CLEAN),
        ("all", [("lstm_cnn", 0.6, "base"), ("lstm_cnn", 0.6, "ctp")], _HIGH_RATE),
    ]
    rows = [
        (dataset, "random", noise, *column, percent / 100)
        for noise, columns, lines in tables
        for dataset, line in zip(_DATASETS, lines, strict=True)
        for column, percent in zip(columns, line, strict=True)
    ]
    names = ["dataset", "split", "noise", "classifier", "rate", "method", "macro_f1"]
    return pd.DataFrame(rows, columns=names)
