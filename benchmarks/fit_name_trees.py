"""Fit the shipped trees for lists of names, and the shipped pair model.

    python benchmarks/fit_name_trees.py $WILDTEXT_DATA src/wildtext/matcher/rerank/trees.npz

Prints each list's scores by trees that learnt only from lists of other kinds. It takes about twenty
minutes of one core, half of it to embed the names.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import name_lists
import numpy as np
import pandas as pd

from wildtext.matcher.boosting.fitting import TrainingRows
from wildtext.matcher.boosting.trees import Features
from wildtext.matcher.cluster.pairs import training_pairs
from wildtext.matcher.index.build import IndexBuilder
from wildtext.matcher.index.sources import example_pairs
from wildtext.matcher.model.indexing import Indexer
from wildtext.matcher.rerank.lists import list_confidence
from wildtext.matcher.rerank.ranking import as_shortlists
from wildtext.matcher.rerank.seen import save_seen
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.rerank.shipped import load_trees, save_trees
from wildtext.matcher.similarity.embeddings import default_encoder
from wildtext.matcher.tables.scoring import calibration_error
from wildtext.matcher.train.fitting import TrainingCandidates, fit_list_trees
from wildtext.matcher.train.training import without_names

SETTINGS = MatcherSettings(first_trees=120, second_trees=350, verifier_trees=350)
# The lists of a kind are held out together.
FOLD = {"lobby": 0, "wikipedia 0": 0, "goods": 0, "abt_buy": 1, "wikipedia 1": 1, "aliases": 1}
FOLD |= {"jobs": 2, "wikipedia 2": 2, "sponsors": 0, "synthetic": 1, "addresses": 2}
WEIGHT = {"lobby": 3.0, "jobs": 0.3, "abt_buy": 0.8, "goods": 0.7, "schools": 0.5, "ledger": 0.6}
PAIR_WEIGHT = {
    "lobby": 4.0,
    "lookalikes": 2.0,
    "registry": 1.0,
    "affiliations": 1.0,
    "giants": 0.7,
    "firms": 0.6,
    "sponsors": 0.6,
}


def settings(names, encoder):
    """The ways in which a user might bring this list: each gives a name, a ranker and queries."""
    registry, trees = names.registry(), load_trees()
    pairs = example_pairs(registry, names.examples())
    ways = {"alone": (registry, pairs[:0], pd.concat([names.queries, names.labelled[:400]]))}
    if len(pairs):
        ways["with examples"] = registry, pairs, names.queries
    if names.kind.startswith("wikipedia") and len(names.queries) > 150:
        pairs = example_pairs(registry, names._replace(labelled=names.queries[::2]).examples())
        ways["with examples"] = registry, pairs, names.queries[1::2]
    if names.name in ("goods", "schools"):
        ways["codes"] = without_names(registry, np.ones(len(registry), bool)), pairs, names.queries
    for way, (records, examples, queries) in ways.items():
        ranker = Indexer(trees, True, None if names.name == "schools" else encoder).index(
            IndexBuilder(records), examples
        )
        if way == "codes":
            known = set(names.labelled["ids"].explode())
            queries = queries.assign(
                ids=[[id for id in ids if id in known] for ids in queries["ids"]]
            )
        if ranker.similarity.encoder:
            yield (way, "encoder"), ranker, queries
        yield (
            (way, "spelling"),
            replace(ranker, similarity=replace(ranker.similarity, encoder=None)),
            queries,
        )


def list_batches(lists, encoder):
    for names in [*lists, *name_lists.short_lists(lists)]:
        numbers = {id: number for number, id in enumerate(names.master["id"])}
        for setting, ranker, queries in settings(names, encoder):
            addresses = queries["address"].tolist() if "address" in queries else None
            yield (
                (names.name, *setting),
                TrainingCandidates(
                    ranker.candidates(queries["text"].tolist(), addresses),
                    [tuple(numbers[id] for id in ids) for ids in queries["ids"]],
                    np.full(len(queries), FOLD[names.kind]),
                    np.full(len(queries), WEIGHT.get(names.name, 1.0), np.float32),
                ),
            )


def scores(truth, shortlists):
    matches = [
        (r in own, p)
        for own, found in zip(truth, shortlists, strict=True)
        for r, p in found
        if p >= 0.5
    ]
    right, confidence = np.array(matches, float).reshape(-1, 2).T
    firsts = [
        bool(found) and found[0][0] in own
        for own, found in zip(truth, shortlists, strict=True)
        if own
    ]
    return {
        "first": np.mean(firsts),
        "f1": 2 * right.sum() / (len(right) + sum(map(len, truth))),
        "calibration": calibration_error(right, confidence),
    }


def fit_lists(batches):
    # Whether entities with many examples are the likelier answers differs from list to list.
    for batch in batches.values():
        batch.candidates.features["examples"][:] = 0
    passes, scored = fit_list_trees(list(batches.values()), SETTINGS, 0, None)
    rows = [
        scores(
            batch.truth, as_shortlists(final, list_confidence(final, odds, False), len(batch.truth))
        )
        for batch, (final, odds) in zip(batches.values(), scored, strict=True)
    ]
    return passes, pd.DataFrame(
        rows, pd.MultiIndex.from_tuples(batches, names=["list", "setting", "by"])
    )


def pair_rows(duplicates):
    """Each table whole, and short runs of the long ones, in which a word's rarity says little."""
    for name, table in duplicates:
        ordered = table.sort_values("text")
        runs = [ordered[at : at + 30] for at in range(0, len(table), len(table) // 5)]
        for part in [table, *runs] if len(table) > 500 else [table]:
            groups = pd.factorize(part["group"])[0]
            rows = training_pairs(part["text"].tolist(), groups, SETTINGS, 0)
            yield name, replace(rows, weight=rows.weight * PAIR_WEIGHT.get(name, 0.3))


def fit_pairs(parts):
    names = ("truth", "weight", "fold")
    columns = (np.concatenate([getattr(part, name) for part in parts]) for name in names)
    return TrainingRows(
        Features.stacked([part.features for part in parts]), *columns, parts[0].options
    ).fit()


def strings_of(lists, duplicates):
    tables = [rows for each in lists for rows in (each.labelled, each.queries)]
    return pd.concat(rows["text"] for rows in [*tables, *(rows for _, rows in duplicates)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--without", nargs="+", default=(), help="lists to leave out")
    options = parser.parse_args()
    lists = [
        each for each in name_lists.all_lists(options.data) if each.name not in options.without
    ]
    passes, table = fit_lists(dict(list_batches(lists, default_encoder(texts=0))))
    duplicates = name_lists.all_duplicates(options.data, lists)
    duplicates = [(name, rows) for name, rows in duplicates if name not in options.without]
    pairs = fit_pairs([rows for _, rows in pair_rows(duplicates)])
    save_trees(load_trees()._replace(lists=passes, pairs=pairs), options.out)
    save_seen(strings_of(lists, duplicates), options.out, "names")
    print(table.round(3).to_csv())


if __name__ == "__main__":
    main()
