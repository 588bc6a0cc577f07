"""The strings that the reranker learns from, as one table.

Its columns are `text`, `ids`, `allowed_ids` (neither right nor wrong), `source`, `weight` and
`group` (for folds).
"""

import numpy as np
import pandas as pd

from wildtext.matcher.retrain.synthetic import StringGenerator

MADE_UP, DAMAGED = "made up", "damaged"

_MADE_UP_STRINGS, _DAMAGED_STRINGS = 6000, 2000
_LESSER_WEIGHT = 0.4


def labelled_strings(labelled: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Complete a table of `text`, `ids`, `source` and perhaps `allowed_ids`."""
    return labelled.assign(
        allowed_ids=labelled.get("allowed_ids", labelled["ids"]),
        weight=1.0,
        group=np.random.default_rng(seed).permutation(len(labelled)),
    )


def invented_strings(
    labelled: pd.DataFrame, generator: StringGenerator, share: float, seed: int
) -> pd.DataFrame:
    """Damaged copies of labelled strings, and strings made up from the registry."""
    copies = labelled.sample(min(int(share * _DAMAGED_STRINGS), len(labelled)), random_state=seed)
    damaged = copies.assign(text=copies["text"].map(generator.damaged), source=DAMAGED)
    made_up = pd.DataFrame(
        generator.strings(int(share * _MADE_UP_STRINGS)), columns=["text", "ids"]
    )
    made_up = made_up.assign(
        allowed_ids=made_up["ids"].map(generator.relatives),
        source=MADE_UP,
        group=range(len(made_up)),
    )
    return pd.concat([damaged, made_up]).assign(weight=_LESSER_WEIGHT)
