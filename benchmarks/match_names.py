"""`index` and `train` on three real lists, beside two peers, with trees that never saw the lists.

    python benchmarks/fit_name_trees.py $WILDTEXT_DATA other.npz --without lobby abt_buy jobs
    python benchmarks/match_names.py $WILDTEXT_DATA other.npz

It also sets each figure of training's report beside the one that the queries give, and measures
what the first decisions of a review teach.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import name_lists
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from skrub import fuzzy_join

from wildtext import Matcher
from wildtext.matcher.rerank.shipped import load_trees
from wildtext.matcher.similarity.embeddings import default_encoder
from wildtext.matcher.tables.scoring import score
from wildtext.matcher.train.estimates import estimates
from wildtext.matcher.train.labels import Classes, settle
from wildtext.matcher.train.reading import Row
from wildtext.matcher.train.training import SETTINGS, Trainer


def train(names, labelled, trees):
    """`wildtext train --registry`, but starting from the given trees."""
    rows = [Row(row.text, "|".join(row.ids) or "none") for row in labelled.itertuples()]
    trainer = Trainer(settle(rows, Classes(rows, names.registry())), SETTINGS, 0, use_encoder=True)
    trainer.indexer = replace(trainer.indexer, trees=load_trees(trees))
    artifacts = trainer.train()
    return Matcher(artifacts), artifacts.trained.held_out.to_pandas()


def predictions(matcher, names):
    """In the shape of training's held-out answers."""
    firsts = [(r.matches + r.candidates)[:1] for r in matcher.match(names.queries["text"])]
    label = names.queries["ids"].map(lambda ids: ids[0] if ids else "")
    return names.queries.assign(
        label=label,
        prediction=[own[0].id if own else "" for own in firsts],
        confidence=[own[0].confidence if own else 0.0 for own in firsts],
        is_known=label != "",
        is_labelled=label.isin(names.labelled["ids"].explode()),
    )


def figures(matcher, names):
    found = predictions(matcher, names).query("is_known")
    right = found["prediction"] == found["label"]
    scores = score(matcher, names._replace(labelled=names.queries).examples())
    return {
        "first": right.mean(),
        "first_unlabelled": right[~found["is_labelled"]].mean(),
        "f1": scores.f1,
        "calibration": scores.calibration_error,
        "threshold": matcher.threshold,
    }


def peers(names):
    """The first answers of the mean of two cosines, and of skrub's `fuzzy_join`."""
    queries = names.queries[names.queries["ids"].map(bool)].reset_index(drop=True)
    master = names.master.assign(
        text=names.master["name"], ids=names.master["id"].map(lambda id: [id])
    )

    def right(table, nearest):
        return {
            "first": np.mean(
                [table["ids"].iloc[at] == queries["ids"][n] for n, at in enumerate(nearest)]
            )
        }

    encoder = default_encoder(texts=0)
    for system, table in ("peer", master), ("peer, labels", pd.concat([master, names.labelled])):
        tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit(table["text"])
        cosines = (tfidf.transform(queries["text"]) @ tfidf.transform(table["text"]).T).toarray()
        cosines += encoder(list(queries["text"]), True) @ encoder(list(table["text"]), True).T
        yield system, right(table, cosines.argmax(axis=1))
    listed = master[["name"]].assign(at=range(len(master)))
    joined = fuzzy_join(queries[["text"]], listed, left_on="text", right_on="name")
    yield "skrub", right(master, joined["at"])


def review(names, indexed, trees):
    """A file is reviewed, least sure first. The other half of the queries is the next file."""
    reviewed = pd.concat([names.labelled[:1000], names.queries[::2]], ignore_index=True)
    later = names._replace(queries=names.queries[1::2])
    confidence = predictions(indexed, names._replace(queries=reviewed))["confidence"]
    order = np.argsort(np.abs(confidence - indexed.threshold), kind="stable")
    yield "0 decisions", figures(indexed, later)
    for count in (50, 200):
        yield (
            f"{count} decisions",
            figures(train(names, reviewed.iloc[order[:count]], trees)[0], later),
        )


def measure(names, trees, with_review=True):
    indexed = Matcher.build(names.registry(), trees=trees)
    yield "index", figures(indexed, names)
    yield (
        "index --no-encoder",
        figures(Matcher.build(names.registry(), None, trees, encoder=False), names),
    )
    yield (
        "index --examples",
        figures(Matcher.build(names.registry(), names.examples(), trees), names),
    )
    matcher, held_out = train(names, names.labelled, trees)
    yield "train --registry", figures(matcher, names)
    measured = estimates(predictions(matcher, names), matcher.threshold)
    for name, stated in estimates(held_out, matcher.threshold).items():
        found = f"{measured[name].share:.1%}" if name in measured else "too few"
        print(f"{names.name} {name}: stated {stated}, measured {found}", flush=True)
    yield from peers(names)
    yield from review(names, indexed, trees) if with_review else ()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("trees", type=Path)
    options = parser.parse_args()
    table = {
        (name, system): row
        for name in ("lobby", "abt_buy", "jobs")
        for system, row in measure(name_lists.given(options.data, name), options.trees)
    }
    print(pd.DataFrame.from_dict(table, "index").round(3).to_string())


if __name__ == "__main__":
    main()
