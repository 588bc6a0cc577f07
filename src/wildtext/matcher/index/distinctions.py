"""Which words distinguish records, and which can be dropped from a name."""

import numpy as np
import pandas as pd

from wildtext.matcher.compiled.arrays import Floats, Rows
from wildtext.matcher.index.schema import Kind


def learn_distinctions(names: Rows, words: Rows, term_count: int) -> Floats:
    """For each term, the log odds that dropping it from a name gives another record's name.

    Dropping "Normal" gives another university; dropping "Royal" seldom gives another hospital.
    """
    name = np.repeat(np.arange(len(names)), names["length"])
    codes = np.random.default_rng(0).integers(1 << 48, size=term_count)[words["term"]]
    bags = np.add.reduceat(np.append(codes, 0), np.append(names["first"], len(codes)))[:-1]
    is_full = names["kind"] <= Kind.ALIAS
    shorter = pd.DataFrame(
        {"term": words["term"], "record": names["record"][name], "bag": bags[name] - codes}
    )[is_full[name]]
    is_own = pd.Series(shorter["bag"] + shorter["record"]).isin((bags + names["record"])[is_full])
    is_other = shorter["bag"].isin(bags[is_full]) & ~is_own
    own, other = (
        np.bincount(shorter[marked].drop_duplicates(["term", "record"])["term"], None, term_count)
        for marked in (is_own, is_other)
    )
    return np.log((other + 2) / (own + 2)).astype(np.float32)
