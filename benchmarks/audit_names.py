"""How well `wildtext audit` ranks mistakes that are planted in tables of names.

    python benchmarks/audit_names.py $WILDTEXT_DATA --out audit_names.csv

5% of the rows get a wrong label: half of them that of a sister class, which is the one with the
likest name, and half any other. The tables' own wrong labels count against the audit.
"""

import argparse
from pathlib import Path

import name_sets
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score

import wildtext


def plant(rows, seed):
    random = np.random.default_rng(seed)
    given, classes = pd.factorize(name_sets.folded(rows["label"]))
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit_transform(classes)
    wrong = random.choice(len(rows), len(rows) // 20, replace=False)
    near, far = wrong[::2], wrong[1::2]
    likeness = (vectors[given[near]] @ vectors.T).toarray()
    likeness[np.arange(len(near)), given[near]] = -1
    planted = given.copy()
    planted[near] = likeness.argmax(axis=1)
    planted[far] = (given[far] + random.integers(1, len(classes), len(far))) % len(classes)
    return rows.assign(label=classes[planted], truth=classes[given])


def score(rows):
    audited = wildtext.audit(rows)
    wrong, flagged = audited["label"] != audited["truth"], audited["flagged"]
    return {
        "rows": len(rows),
        "average_precision": average_precision_score(wrong, audited["suspicion"]),
        "estimated_share": audited["suspicion"].mean(),
        "flagged_wrong": wrong[flagged].mean(),
        "wrong_flagged": flagged[wrong].mean(),
        "suggestion_right": (audited["suggested_label"] == audited["truth"])[
            wrong & flagged
        ].mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["phones_cameras", "kitchen", "affiliations"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    scores = {
        name: score(plant(name_sets.load(options.data, name), options.seed))
        for name in options.sets
    }
    table = pd.DataFrame.from_dict(scores, "index").rename_axis("set").round(4)
    table.to_csv(options.out)
    print(table.to_string())


if __name__ == "__main__":
    main()
