"""Run one block of the product study's grid without Kedro, on its test rows or on validation rows.

    python benchmarks/product_cells.py $WILDTEXT_DATA '{classifiers: [lstm_cnn]}' --env paper
    python benchmarks/product_cells.py $WILDTEXT_DATA '{methods: [robust], noises: [similarity]}' \\
        methods.robust.rounds=3 --validate

The block is written as in conf/, and any changes are to `product_study`. Finished work goes to the
cache that `kedro run --env=real` uses. Choose settings with --validate: it drops the test rows,
and scores on a fifth of the training rows of the random split.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import yaml
from real_study import SETS, STORE, real_experiment, real_settings, run_block

from wildtext.products.data import choose_test_rows
from wildtext.products.study.settings import Block

VALIDATION_SHARE, VALIDATION_SEED = 0.2, 100


def hold_out_validation_rows(experiments, noises):
    smaller = {}
    for name, experiment in experiments.items():
        train, _ = experiment.split("random")
        held = choose_test_rows(train, "random", VALIDATION_SHARE, VALIDATION_SEED)
        smaller[name] = replace(experiment, products=train, test_rows={"random": held})
        smaller[name].title_vectors = experiment.title_vectors
    kept = [row.given[~smaller[row.dataset].test_rows[row.split]] for row in noises.itertuples()]
    return smaller, noises.assign(given=kept)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("block", type=yaml.safe_load)
    parser.add_argument("changes", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--validate", action="store_true")
    parser.add_argument("--env", default="real")
    parser.add_argument("--store", type=Path, default=STORE)
    parser.add_argument("--out", type=Path, help="a CSV file for the cells")
    options = parser.parse_args()
    block, settings = Block(**options.block), real_settings(options.env, options.changes)
    experiments = {
        name: real_experiment(name, options.data, options.store, settings)
        for name in block.datasets or SETS
    }
    hold_out = hold_out_validation_rows if options.validate else None
    cells = run_block(block, experiments, settings, hold_out)
    if options.out:
        cells.round(4).to_csv(options.out, index=False)
    table = cells.pivot_table("macro_f1", ["dataset", "rate", "classifier", "method"], "noise")
    print(table.assign(mean=table.mean(axis=1)).round(3).to_string(na_rep=""))


if __name__ == "__main__":
    main()
