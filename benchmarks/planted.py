"""Real catalogues with sellers' kinds of mistake planted in them, and their cached embeddings."""

from collections import defaultdict
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from wildtext.products.catalogue.titles import words
from wildtext.products.embeddings import ENGLISH, embed, plain_text

CATALOGUES = ["instacart", "mwpd", "flipkart"]
CACHE = Path("data/04_feature/audit_embeddings")

# The share of rows that each kind of mistake takes, and how many rows move together.
MISTAKES = {"range": (0.032, 3, 40), "variants": (0.016, 2, 12), "stray": (0.032, 1, 1)}
SMALLEST_CATEGORY = 20


def read(name, data):
    """`title`, `category` as "parent > leaf", and `brand`.

    None of the three has a brand column. In MWPD and Flipkart a title's first word stands for it.
    Instacart's titles seldom name one, so its brands are invented.
    """
    rows = pd.read_csv(data / "products" / f"{name}.csv")
    if name == "instacart":
        rows = rows[~rows["aisle"].isin(["missing", "other"])].sample(25_000, random_state=0)
        title, parent, leaf = rows["product_name"], rows["department"], rows["aisle"]
    elif name == "mwpd":
        title, parent, leaf = rows["title"], rows["lvl1"].str[9:], rows["lvl3"].str[9:]
    else:
        levels = rows["product_category_tree"].str.strip('[]"').str.split(" >> ")
        title, parent, leaf = rows["product_name"], levels.str[0], levels.str[1]
    rows = pd.DataFrame({"title": title, "parent": parent, "category": parent + " > " + leaf})
    rows = rows.dropna().loc[lambda rows: rows["title"].map(words).map(bool)]
    rows = rows[rows.groupby("category")["title"].transform("nunique") >= SMALLEST_CATEGORY]
    rows = rows.reset_index(drop=True)
    brands = invent_brands(rows) if name == "instacart" else rows["title"].str.split().str[0]
    return rows.assign(brand=brands)


def invent_brands(rows):
    """Cut each category into ranges of like titles. A brand has a few ranges in one department."""
    random = np.random.default_rng(0)
    features = TfidfVectorizer().fit_transform(rows["title"])
    ranges = defaultdict(list)
    for (parent, _), members in rows.groupby(["parent", "category"]).indices.items():
        likeness = (features[members] @ features[members].T).toarray()
        free = random.permutation(len(members))
        while len(free):
            size = min(ceil(random.lognormal(0.8, 1.1)), 60, len(free))
            nearest = free[np.argsort(-likeness[free[0], free], kind="stable")[: 3 * size]]
            chosen = random.choice(nearest, size, replace=False)
            ranges[parent].append(members[chosen])
            free = free[~np.isin(free, chosen)]
    brands = np.empty(len(rows), dtype=object)
    for department, (_, groups) in enumerate(sorted(ranges.items())):
        for members in groups:
            brands[members] = f"b{department}x{random.integers(1 + len(groups) // 2)}"
    return brands


def plant(rows, seed, by_size=False):
    """Move rows to a sister category: any alike, or a large one more often.

    `mistake` names the kind, and `truth` keeps the category.
    """
    random = np.random.default_rng(seed)
    rows = rows.assign(truth=rows["category"], mistake="")
    family = rows.groupby("parent")["truth"].unique()
    sizes = rows["truth"].value_counts()
    split = rows["title"].map(words)
    together = {
        "range": rows["brand"].str.lower(),
        "variants": split.str[:3].str.join(" "),
        "stray": pd.Series(rows.index),
    }
    for kind, (share, fewest, most) in MISTAKES.items():
        groups = list(rows.groupby([rows["truth"], together[kind]]).indices.values())
        room = share * len(rows)
        for number in random.permutation(len(groups)):
            members = groups[number]
            if not fewest <= len(members) <= min(most, room):
                continue
            first = rows.iloc[members[0]]
            sisters = sorted(set(family[first["parent"]]) - {first["truth"]})
            if sisters and not rows["mistake"].iloc[members].any():
                pull = sizes[sisters] / sizes[sisters].sum() if by_size else None
                rows.loc[members, ["category", "mistake"]] = random.choice(sisters, p=pull), kind
                room -= len(members)
    return rows


def cached_embedder(name, encoder=ENGLISH, folder=CACHE, prepare=plain_text):
    """Embeds each text once, however often a benchmark runs."""
    path = folder / f"{name}-{encoder.rpartition('/')[2]}.parquet"
    known = pd.read_parquet(path)["vector"].to_dict() if path.exists() else {}

    def lookup(titles):
        texts = list(map(prepare, titles))
        if new := sorted(set(texts) - known.keys()):
            known.update(zip(new, embed(new, encoder), strict=True))
            folder.mkdir(parents=True, exist_ok=True)
            pd.DataFrame({"vector": known}).to_parquet(path)
        return np.array([known[text] for text in texts])

    return lookup
