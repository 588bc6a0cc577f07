"""How well `audit` and cleanlab rank wrong labels, by average precision, on the same rows.

    python benchmarks/audit_against_cleanlab.py $WILDTEXT_DATA --out audit.csv

The simulated noise is the study's, from the store that `kedro run --env=real` fills; what is
missing is made. cleanlab scores 5-fold logistic regression, once on TF-IDF and once on MiniLM
embeddings, and is given the best of its three scores. Each row is stored as it finishes.
"""

import argparse
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from real_study import SETS, STORE, real_bench, real_settings
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from wildtext.products.study.bench import Bench
from wildtext.products.study.store import Store

from wildtext.common.metrics import average_precision
from wildtext.products.data import Products
from wildtext.products.robust.training import train_robust

NOISES = ["last_epoch", "multi_epoch", "multi_model", "similarity"]
REAL_NOISE = ["noisyag", "hausa", "trec"]
SCORES = ["self_confidence", "normalized_margin", "confidence_weighted_entropy"]


def cleanlab_precision(features, labels, wrong):
    labels = np.unique(labels, return_inverse=True)[1]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # of classes with under five rows
        probabilities = cross_val_predict(
            LogisticRegression(), features, labels, cv=folds, method="predict_proba"
        )
    qualities = [get_label_quality_scores(labels, probabilities, method=name) for name in SCORES]
    return max(average_precision(wrong, -quality) for quality in qualities)


def compare(bench, noisy, wrong):
    def rivals():
        tfidf = TfidfVectorizer(sublinear_tf=True, dtype=np.float32).fit_transform(noisy.titles)
        embeddings = bench.embed(noisy.titles).astype(np.float32)
        return {
            "cleanlab_tfidf": cleanlab_precision(tfidf, noisy.labels, wrong),
            "cleanlab_minilm": cleanlab_precision(embeddings, noisy.labels, wrong),
        }

    def ours():
        settings = bench.settings.methods.robust
        fast, full = (
            train_robust(noisy, embed, settings, seed=0)[1].suspicion
            for embed in (None, bench.embed)
        )
        return {
            "audit_fast": average_precision(wrong, fast),
            "audit": average_precision(wrong, full),
            "estimated_share": full.mean(),
            "flagged_precision": wrong[full > 0.5].mean(),
            "flagged_recall": (full[wrong] > 0.5).mean(),
        }

    identity = [noisy.fingerprint, bench.settings.encoder]
    found = bench.store.find_or_make("cleanlab", identity, rivals)
    found |= bench.store.find_or_make("audits", [identity, bench.settings.methods.robust], ours)
    return {"wrong_share": wrong.mean()} | {name: float(found[name]) for name in sorted(found)}


def simulated(bench, noise, rate):
    train, _ = bench.split("random")
    labels = bench.noisy_labels("random", noise, rate, seed=0)
    return compare(bench, train.relabelled(labels), labels != train.labels)


def real(path, store):
    rows = pd.read_csv(path).query("split == 'train'").dropna(subset=["text", "noisy_label"])
    noisy = Products.prepare(rows["text"], rows["noisy_label"], min_rows=1)
    wrong = (rows["noisy_label"] != rows["clean_label"]).to_numpy()
    return compare(Bench(noisy, real_settings(), Store(store)), noisy, wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=[*SETS, *REAL_NOISE])
    parser.add_argument("--rates", nargs="+", type=float, default=[0.2, 0.4])
    parser.add_argument("--store", type=Path, default=STORE)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    bench_of = cache(lambda name: real_bench(name, options.data, options.store))
    rows = []
    for name in options.sets:
        if name in REAL_NOISE:
            path = options.data / "noisy_labels" / f"{name}.csv"
            rows.append({"dataset": name, "noise": "real", **real(path, options.store)})
            continue
        rows += [
            {"dataset": name, "noise": noise, **simulated(bench_of(name), noise, rate)}
            for rate in options.rates
            for noise in NOISES
        ]
    table = pd.DataFrame(rows).round(3)
    print(table.to_string(index=False))
    if options.out:
        table.to_csv(options.out, index=False)


if __name__ == "__main__":
    main()
