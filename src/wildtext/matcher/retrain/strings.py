"""The strings that the reranker learns from, as one table.

Its columns are `text`, `ids`, `allowed_ids` (neither right nor wrong), `source`, `weight` and
`group` (for folds).
"""

import numpy as np
import pandas as pd

from wildtext.matcher.retrain.lookalikes import Lookalikes
from wildtext.matcher.retrain.variants import Variants
from wildtext.matcher.retrain.writer import Writer

MADE_UP, DAMAGED = "made up", "damaged"

_MADE_UP_STRINGS, _DAMAGED_STRINGS = 7500, 2000
_LESSER_WEIGHT = 0.4


def labelled_strings(labelled: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Complete a table of `text`, `ids`, `allowed_ids` and `source`."""
    return labelled.assign(
        weight=1.0,
        group=np.random.default_rng(seed).permutation(len(labelled)),
    )


class Inventor:
    """Damaged copies of labelled strings, and strings made up from the registry."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._kinds = Variants(writer).kinds() | Lookalikes(writer).kinds()

    def strings(self, labelled: pd.DataFrame, share: float, seed: int) -> pd.DataFrame:
        count = min(int(share * _DAMAGED_STRINGS), len(labelled))
        copies = labelled.sample(count, random_state=seed)
        damaged = copies.assign(text=copies["text"].map(self._writer.damaged), source=DAMAGED)
        kinds = self._writer.random.choices(
            list(self._kinds), list(self._kinds.values()), k=int(share * _MADE_UP_STRINGS)
        )
        made_up = pd.DataFrame([kind() for kind in kinds], columns=["text", "ids"])
        made_up = made_up.assign(
            allowed_ids=made_up["ids"].map(self._writer.relatives),
            source=MADE_UP,
            group=range(len(made_up)),
        )
        return pd.concat([damaged, made_up]).assign(weight=_LESSER_WEIGHT)
