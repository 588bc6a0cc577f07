"""Every method of the product study on NoisyAG-News, whose wrong labels are people's own.

    python benchmarks/product_real_labels.py $WILDTEXT_DATA

Each of five folds is predicted after training on the others' majority votes, and all the answers
are scored together against the reference labels. The interval is a paired bootstrap over the rows.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from real_study import STORE, real_settings

from wildtext.common.metrics import macro_f1
from wildtext.products.data import Products
from wildtext.products.study.cache import Cache
from wildtext.products.study.cells import train_cell
from wildtext.products.study.experiment import Experiment
from wildtext.products.study.settings import Cell

FOLDS, DRAWS = 5, 500
METHODS = ["base", "den", "seal", "plc", "ctp", "robust_fast", "robust"]


def held_out_answers(whole, given, method, settings):
    folds = np.random.default_rng(0).permutation(len(given)) % FOLDS
    cell = Cell("noisyag", "random", "ngram", "real", 0.0, method, seed=0)
    answers = np.empty_like(given)
    for fold in range(FOLDS):
        test = folds == fold
        experiment = replace(whole, test_rows={"random": test})
        answers[test] = train_cell(cell, experiment, given[~test], settings.methods)["predicted"]
    return answers


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--store", type=Path, default=STORE)
    parser.add_argument("--out", type=Path, help="a CSV file for the scores")
    options = parser.parse_args()
    rows, settings = pd.read_csv(options.data / "noisy_labels/noisyag.csv"), real_settings()
    products = Products.prepare(rows["text"], rows["clean_label"], min_rows=1)
    true, votes = products.labels, pd.Index(products.categories).get_indexer(rows["noisy_label"])
    whole = Experiment(products, {}, settings.classifiers, settings.encoder, Cache(options.store))

    answers = {method: held_out_answers(whole, votes, method, settings) for method in METHODS}
    answers["base on the reference labels"] = held_out_answers(whole, true, "base", settings)
    answers["the votes themselves"] = votes
    draws = np.random.default_rng(0).integers(len(true), size=(DRAWS, len(true)))
    drawn = pd.DataFrame(
        {name: [macro_f1(true[at], found[at]) for at in draws] for name, found in answers.items()}
    )
    table = drawn.sub(drawn["base"], axis=0).quantile([0.025, 0.975]).T
    table.columns = ["gain_low", "gain_high"]
    table.insert(0, "macro_f1", [macro_f1(true, found) for found in answers.values()])
    print(table.round(3).to_string())
    if options.out:
        table.round(4).to_csv(options.out, index_label="method")


if __name__ == "__main__":
    main()
