"""`wildtext dedupe` beside TF-IDF on company names and on ROR's, and its time on long lists.

    python benchmarks/dedupe_names.py $WILDTEXT_DATA [--trees other.npz] [--scale]

`other.npz` is from `fit_name_trees.py --without lobby`, since the shipped trees saw these names.
The long lists are ROR's names and aliases.
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import name_lists
import numpy as np
import pandas as pd
from process_tree import measure
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn

from wildtext.matcher.cluster import dedupe
from wildtext.matcher.rerank.shipped import SHIPPED, load_trees
from wildtext.matcher.tables.scoring import calibration_error


def quality(rows, trees):
    with patch.object(dedupe, "load_trees", return_value=load_trees(trees)):
        found = pd.DataFrame(dedupe.find_duplicates(list(rows["text"])), rows.index)
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit_transform(rows["text"])
    systems = {
        "dedupe": found["cluster"],
        "TF-IDF above 0.7": connected_components(
            sp_matmul_topn(vectors, vectors.T, 100, threshold=0.7)
        )[1],
    }
    for system, groups in systems.items():
        print(
            system, {k: round(v, 3) for k, v in name_lists.pairwise(rows["group"], groups).items()}
        )
    # A joined name is right as far as the others in its cluster are its duplicates.
    rows = rows.assign(cluster=found["cluster"])
    cluster, group, both = (
        rows.groupby(keys)["text"].transform("size") - 1
        for keys in (["cluster"], ["group"], ["cluster", "group"])
    )
    right = np.where(cluster > 0, both / np.maximum(cluster, 1), group == 0)
    for name, own in (("joined", cluster > 0), ("lone", cluster == 0)):
        stated = found["confidence"][own].to_numpy()
        error = calibration_error(right[own], stated)
        print(
            f"{name}: stated {stated.mean():.3f}, right {right[own].mean():.3f}, error {error:.3f}"
        )


def scale(data):
    names = name_lists.registered_names(data)
    with tempfile.TemporaryDirectory() as folder:
        # The shortest list goes first, so that compiling is timed apart from the rest.
        for size in (100, 25_000, 50_000, 100_000):
            names[:size].to_csv(Path(folder, "in.csv"), index=False)
            usage = measure(["wildtext", "dedupe", "in.csv", "--out", f"{size}.csv"], Path(folder))
            time = f"{usage.seconds:.0f} s, {usage.cpu_seconds:.0f} s of CPU"
            print(f"{size:>7,}: {time}, {usage.peak_gb:.2f} GB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--trees", type=Path, default=SHIPPED)
    parser.add_argument("--scale", action="store_true")
    options = parser.parse_args()
    quality(name_lists.read(options.data / "names/lobby/duplicates.csv"), options.trees)
    quality(name_lists.registered_names(options.data)[:25_000], options.trees)
    if options.scale:
        scale(options.data)


if __name__ == "__main__":
    main()
