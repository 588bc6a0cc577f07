"""Tables of `text` and `label` of several kinds, from the real data, and how they are split."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from wildtext.registry import read_registry


class Split(NamedTuple):
    train: pd.DataFrame
    new: pd.DataFrame  # other strings of the training classes
    unseen: pd.DataFrame  # strings of other classes


def split(rows, seed):
    """A tenth of the classes are unseen, and 1,000 strings of the others are held out.

    No held-out string is among the training strings, and each class keeps at least one.
    """
    rows = rows.sample(frac=1, random_state=seed)
    classes = folded(rows["label"])
    is_unseen = classes.isin(classes.drop_duplicates().sample(frac=0.1, random_state=seed))
    is_unique = ~folded(rows["text"]).duplicated(keep=False)
    new = rows[~is_unseen & is_unique & classes.duplicated()].sample(1000, random_state=seed)
    return Split(rows[~is_unseen].drop(new.index), new, rows[is_unseen & is_unique])


def folded(column):
    return column.str.casefold().str.split().str.join(" ")


def load(data: Path, name):
    rows = SETS[name](data)[["text", "label"]].dropna().drop_duplicates()
    return rows.reset_index(drop=True)


def pricerunner(data, *categories):
    rows = pd.read_csv(data / "products/pricerunner_aggregate.csv", skipinitialspace=True)
    rows = rows.rename(columns={"Product Title": "text", "Cluster Label": "label"})
    return rows[rows["Category Label"].isin(categories)] if categories else rows


def skroutz(data):
    """Titles in Latin letters, whose labels are partly in Greek."""
    path = data / "products/skroutz_partial.csv.gz"
    rows = pd.read_csv(path, header=None, quoting=3, usecols=[1, 4], names=["text", "label"])
    return some_classes(rows, 800)


def affiliations(data, labels="name"):
    rows = pd.read_parquet(data / "institutions/train.parquet")
    records = registry(data).set_index(registry(data)["id"].str[-9:])
    return some_classes(rows.assign(label=rows["ror_ids"].map(records[labels])), 1500)


def other_names(data, kind):
    """ROR's aliases, acronyms and translations, labelled with the record's main name."""
    records = registry(data)
    records = records[records["types"].map(lambda types: kind in types)]
    names = zip(records["aliases"], records["labels"], records["acronyms"], strict=True)
    rows = pd.DataFrame(
        {
            "text": [[name for own in lists for name in own] for lists in names],
            "label": records["name"].str.replace(r" \(.*\)$", "", regex=True),
        }
    ).explode("text")
    rows = rows[rows["text"] != rows["label"]]
    return some_classes(rows[rows["label"].duplicated(keep=False)], 2000)


def some_classes(rows, count):
    """At most 12 strings of each, so that a few large classes are not the whole test."""
    rows = rows.dropna(subset=["text", "label"]).sample(frac=1, random_state=7)
    classes = rows["label"].drop_duplicates().sample(frac=1, random_state=7)[:count]
    return rows[rows["label"].isin(classes)].groupby("label").head(12)


@cache
def registry(data):
    return read_registry(data / "institutions/ror-data.zip").drop_columns("record").to_pandas()


SETS = {
    "phones_cameras": lambda data: pricerunner(data, "Mobile Phones", "Digital Cameras"),
    "kitchen": lambda data: pricerunner(data, "Dishwashers", "Microwaves"),
    "skroutz": skroutz,
    "affiliations": affiliations,
    "affiliation_ids": lambda data: affiliations(data, "id"),
    "schools": lambda data: other_names(data, "education"),
    "companies": lambda data: other_names(data, "company"),
}
