"""How well `audit` and cleanlab rank wrong labels, on the same rows.

    python benchmarks/audit_against_cleanlab.py $WILDTEXT_DATA --out audit.csv

cleanlab scores the 5-fold predictions of a linear SVM on TF-IDF, with and without the brand, and
of logistic regression on MiniLM embeddings. It is given the best of these by the best of its three
scores.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import planted
from cleanlab.rank import get_label_quality_scores
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import LinearSVC

from wildtext.products.auditing.audit import audit_products, judge
from wildtext.products.catalogue.catalogue import Catalogue

REAL_NOISE = ["noisyag", "hausa", "trec"]
SCORES = ["self_confidence", "normalized_margin", "confidence_weighted_entropy"]
SEED = 1
TOP = 200


def read(name, data):
    if name in planted.CATALOGUES:
        return planted.plant(planted.read(name, data), SEED)
    rows = pd.read_csv(data / "noisy_labels" / f"{name}.csv").query("split == 'train'")
    names = {"text": "title", "noisy_label": "category", "clean_label": "truth"}
    return rows.dropna(subset=["text", "noisy_label"]).rename(columns=names)


def ranking_scores(wrong, suspicion):
    top = wrong[np.argsort(-suspicion, kind="stable")[:TOP]]
    return {"average_precision": average_precision_score(wrong, suspicion), "top": top.mean()}


def held_out(model, features, labels):
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # of small classes, and of convergence
        scores = cross_val_predict(model, features, labels, cv=folds, method="decision_function")
    scaled = (softmax(scale * scores, axis=1) for scale in (1, 2, 3, 4, 6))
    return min(scaled, key=lambda probabilities: log_loss(labels, probabilities))


def cleanlab(rows, wrong, embed):
    labels, titles = pd.factorize(rows["category"])[0], rows["title"]
    texts = [titles, *([titles + " " + rows["brand"]] if "brand" in rows else [])]
    tfidf = TfidfVectorizer(sublinear_tf=True)
    models = [(LinearSVC(C=0.5), tfidf.fit_transform(text)) for text in texts]
    models += [(LogisticRegression(C=3), embed(titles.tolist()).astype(np.float32))]
    found = [
        ranking_scores(wrong, -get_label_quality_scores(labels, probabilities, method=score))
        for probabilities in (held_out(*model, labels) for model in models)
        for score in SCORES
    ]
    return pd.DataFrame(found).max().to_dict()


def ours(rows, wrong, embed, brand):
    catalogue = Catalogue.check(rows["title"], rows["category"], brand=brand)
    judgement = judge(catalogue, embed, use_names=True, seed=0)
    found = audit_products(catalogue, judgement).take(catalogue.of_row)
    return ranking_scores(wrong, found.suspicion) | {
        "low": found.wrong_share_range[0],
        "high": found.wrong_share_range[1],
        "flagged": found.flagged.sum(),
        "precision": wrong[found.flagged].sum() / max(found.flagged.sum(), 1),
        "recall": found.flagged[wrong].mean(),
    }


def compare(name, data, methods):
    rows, embed = read(name, data), planted.cached_embedder(name)
    wrong = (rows["category"] != rows["truth"]).to_numpy()
    for method in methods:
        if method == "cleanlab":
            found = cleanlab(rows, wrong, embed)
        elif "brand" in method and "brand" not in rows:
            continue
        else:
            brand = rows["brand"] if "brand" in method else None
            found = ours(rows, wrong, None if "fast" in method else embed, brand)
        yield {"data": name, "rows": len(rows), "wrong": wrong.mean(), "method": method, **found}


def main():
    methods = ["cleanlab", "default", "brand", "fast", "fast_brand"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=[*planted.CATALOGUES, *REAL_NOISE])
    parser.add_argument("--methods", nargs="+", choices=methods, default=methods)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    rows = [row for name in options.sets for row in compare(name, options.data, options.methods)]
    table = pd.DataFrame(rows).round(3)
    print(table.to_string(index=False))
    if options.out:
        table.to_csv(options.out, index=False)


if __name__ == "__main__":
    main()
