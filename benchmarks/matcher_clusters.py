"""Cluster the strings of institutions that were removed from the registry and the examples.

    python benchmarks/matcher_clusters.py $WILDTEXT_DATA/institutions [--eighth 1]

Prints pairwise precision, recall and F1 as CSV. The pair model was fitted on eighth 0 and the
clustering tuned on eighth 2. The baseline groups strings that are equal but for case.
"""

import argparse
import sys
from pathlib import Path

import pandas as pd

from wildtext import Matcher
from wildtext.matcher.retrain.training_set import eighth
from wildtext.registry import read_registry
from wildtext.registry.labelled import read_labelled, with_registry_ids


def pairwise(truth: pd.Series, group: pd.Series) -> dict[str, float]:
    def pairs(*keys: pd.Series) -> int:
        sizes = truth.groupby(list(keys)).size()
        return int((sizes * (sizes - 1) // 2).sum())

    right, proposed, wanted = pairs(truth, group), pairs(group), pairs(truth)
    return {
        "strings": len(truth),
        "institutions": truth.nunique(),
        "precision": right / max(proposed, 1),
        "recall": right / wanted,
        "f1": 2 * right / (proposed + wanted),
    }


def scores(matcher: Matcher, strangers: pd.DataFrame) -> list[dict]:
    clusters = matcher.cluster(strangers["text"])
    group = strangers["text"].map(
        {text: n for n, each in enumerate(clusters) for text in each.strings}
    )
    truth, unmatched = strangers["id"], group.notna()
    # A string that matched some other record is left out by `cluster`; here it stands alone.
    alone = -1 - pd.Series(range(len(group)), group.index)
    return [
        {"over": "unmatched strings"} | pairwise(truth[unmatched], group[unmatched]),
        {"over": "all strings"} | pairwise(truth, group.fillna(alone)),
        {"over": "all strings, baseline"} | pairwise(truth, strangers["text"].str.casefold()),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--eighth", type=int, default=1)
    arguments = parser.parse_args()
    registry = read_registry(arguments.data / "ror-data.zip")
    examples = with_registry_ids(read_labelled(arguments.data / "train.parquet"), registry)

    removed = {id for id in registry["id"].to_pylist() if eighth(id) == arguments.eighth}
    rows = examples.to_pandas()
    kept = rows["ids"].map(removed.isdisjoint)
    matcher = Matcher.build(
        registry.filter([id not in removed for id in registry["id"].to_pylist()]),
        examples.filter(kept.to_numpy()),
    )
    strangers = rows[~kept & (rows["ids"].map(len) == 1)].assign(id=lambda rows: rows["ids"].str[0])
    # Pairs grow with the square of a class, so without a cap a few giants decide the score.
    capped = strangers.sample(frac=1, random_state=0).groupby("id").head(20)
    table = [
        {"strings_per_institution": cap} | row
        for cap, chosen in (("all", strangers), ("at most 20", capped))
        for row in scores(matcher, chosen)
    ]
    pd.DataFrame(table).round(4).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main()
