"""Score settings of `robust` without touching a test row.

    python benchmarks/robust_development.py $WILDTEXT_DATA sharpness=1.5 use_names=false

It leaves out the test rows of split seeds 0 to 2, holds out a fifth of the rest for validation,
and draws the noise with seed 100.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from real_study import SETS, STORE, real_bench

from wildtext.products.data import choose_test_rows
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.study.grid import run_grid
from wildtext.products.study.settings import Grid

SEED = 100
NOISES = ["none", "last_epoch", "multi_epoch", "similarity"]


def validation_bench(bench, robust):
    tests = [choose_test_rows(bench.products, "random", 0.1, seed) for seed in range(3)]
    methods = bench.settings.methods.model_copy(update={"robust": robust})
    changes = {"test_share": 0.2, "split_seed": SEED, "methods": methods}
    smaller = replace(
        bench,
        products=bench.products.take(~np.any(tests, axis=0)),
        settings=bench.settings.model_copy(update=changes),
    )
    smaller.embed = bench.embed
    return smaller


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("settings", nargs="*", metavar="NAME=VALUE")
    options = parser.parse_args()
    robust = RobustSettings(**dict(setting.split("=") for setting in options.settings))
    benches = {
        name: validation_bench(real_bench(name, options.data, STORE), robust) for name in SETS
    }
    block = {"noises": NOISES, "methods": ["base", "robust"], "seeds": [SEED]}
    cells = run_grid(Grid(run="all", parts={"all": [block]}), benches)
    print(pd.pivot_table(cells, "macro_f1", ["dataset", "noise", "rate"], "method").round(3))


if __name__ == "__main__":
    main()
