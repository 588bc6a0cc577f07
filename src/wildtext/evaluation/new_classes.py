"""The open set as a few-shot task: add its classes from a few strings, and ask about others."""

import pandas as pd

SHOTS = {"1_shot": 1, "3_shot": 3, "5_shot": 5}
NEW_SUBSETS = (*SHOTS, "known")
# Without a cap, a few large institutions would decide the score.
_QUERIES_A_CLASS = 10


def support_and_queries(
    osc_test: pd.DataFrame, seed: int
) -> tuple[dict[str, list[str]], pd.DataFrame]:
    """Five strings of each unseen class that has more, and some of the rest.

    Every number of shots is scored on the same classes and queries.
    """
    most = max(SHOTS.values())
    rows = osc_test[osc_test["is_open"].astype(bool)].drop_duplicates("text")
    rows = rows.sort_values("text").sample(frac=1, random_state=seed)
    rows = rows[rows.groupby("label")["text"].transform("size") > most]
    place = rows.groupby("label").cumcount()
    support = {str(label): list(own["text"]) for label, own in rows[place < most].groupby("label")}
    return support, rows[place.between(most, most + _QUERIES_A_CLASS - 1)]
