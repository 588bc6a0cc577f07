"""Fit the weights of the audit's evidence to mistakes planted in Instacart's catalogue alone.

    python benchmarks/audit_weights.py $WILDTEXT_DATA

It prints the weights of `label_issues/ranking.py` and `robust/findings.py`. Shops of many sizes are
cut from the catalogue, with and without brands, parents and an encoder, so one set serves all.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import planted
from scipy.optimize import minimize
from scipy.special import expit, logit

from wildtext.products.data import Products
from wildtext.products.robust.details import Details
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.training import RobustTraining

SEED = 100
SMALL_SHOPS = 40
# These are prior probabilities, which Bayes' rule takes as they are.
FIXED = ["support", "destination"]
PARTS = ["alone", "together", "either", "likeness"]


def shops(rows):
    """Each shop's rows, with mistakes planted."""
    random = np.random.default_rng(SEED)
    departments = sorted(set(rows["parent"]))
    yield planted.plant(rows, SEED)
    for number in range(4):
        part = rows[rows["parent"].isin(random.choice(departments, 5, replace=False))]
        shop = planted.plant(part.reset_index(drop=True), SEED)
        if number == 3:
            shop[["category", "truth"]] = shop[["category", "truth"]].replace(">", "", regex=True)
        yield shop
    broad = rows.sample(5000, random_state=SEED, ignore_index=True)
    yield planted.plant(broad.assign(category=broad["parent"], parent=""), SEED)
    for number in range(4):
        whole = rows.assign(category=rows["parent"], parent="") if number < 2 else rows
        ranked = random.permutation(sorted(set(whole["category"])))
        sizes = [int(3000 / rank**1.5) if number < 2 else 3000 // rank for rank in range(1, 200)]
        parts = [
            whole[whole["category"] == category].sample(frac=1, random_state=SEED).head(size // 2)
            for category, size in zip(ranked, sizes, strict=False)
        ]
        yield planted.plant(pd.concat(parts, ignore_index=True), SEED, by_size=True)
    for number in range(SMALL_SHOPS):
        aisles = random.choice(sorted(set(rows["category"])), random.integers(3, 25), replace=False)
        sizes = np.ceil(random.lognormal(2, 1.1, len(aisles))).astype(int)
        parts = [
            rows[rows["category"] == aisle].sort_values("brand").head(size)
            for aisle, size in zip(aisles, sizes, strict=True)
        ]
        yield planted.plant(
            pd.concat(parts, ignore_index=True).assign(parent=""), number, number % 2
        )


def evidence_of(shop, embed, with_brands):
    """A row for each example: its terms, whether it is wrong, and the shop's log odds of that."""
    labels, categories = pd.factorize(shop["category"])
    details = [Details(brand) for brand in shop["brand"]] if with_brands else None
    products = Products(tuple(shop["title"]), labels, tuple(categories))
    training = RobustTraining(products, embed, RobustSettings(), SEED, details)
    found = training.findings
    terms = found.evidence.alone, found.evidence.together, found.evidence.either, found.likeness
    table = pd.concat(map(pd.DataFrame, terms), axis=1, keys=PARTS)
    wrong = (shop["category"] != shop["truth"]).groupby(training.examples.of_row).max()
    table = table.assign(wrong=wrong, prior=logit(max(wrong.mean(), 0.01)))
    # A small shop's examples count for more, or the one large catalogue would decide alone.
    return table.assign(weight=len(table) ** -0.25)[found.issues.suspicion > 0]


def fit(table):
    """Maximum likelihood under `ranking.log_bayes_factors`."""
    names = list(dict.fromkeys(term for part in PARTS for term in table[part].columns))
    terms = [table[part].reindex(columns=names, fill_value=0).to_numpy(float) for part in PARTS]
    wrong, weight, prior = (table[name].to_numpy(float) for name in ("wrong", "weight", "prior"))

    def loss(weights):
        alone, together, *rest = (part @ weights for part in terms)
        odds = np.logaddexp(alone, together) + sum(rest) + prior
        error, strayed = weight * (expit(odds) - wrong), expit(alone - together)
        slopes = map(np.dot, [error * strayed, error * (1 - strayed), error, error], terms)
        value = weight @ (np.logaddexp(0, odds) - wrong * odds) + 0.1 * weights @ weights
        return value, sum(slopes) + 0.2 * weights

    bounds = [(1, 1) if name in FIXED else (None, None) for name in names]
    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x
    return dict(zip(names, best.round(2).tolist(), strict=True))


def gather(data):
    embed = planted.cached_embedder("instacart")
    return [
        evidence_of(shop, None if number % 3 == 2 else embed, with_brands=number % 2)
        for number, shop in enumerate(shops(planted.read("instacart", data)))
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    print(fit(pd.concat(gather(parser.parse_args().data))))


if __name__ == "__main__":
    main()
