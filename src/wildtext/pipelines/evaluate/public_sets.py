from dataclasses import asdict, fields
from typing import Any

import pandas as pd


def score_public_sets(matcher: Any, files: dict[str, str] | None) -> pd.DataFrame:
    """Score the everyday matcher on labelled sets from outside the corpus."""
    from wildtext.matcher.tables.scoring import Score, score
    from wildtext.registry.labelled import read_labelled

    rows = [
        {"set": name, **asdict(score(matcher, read_labelled(path)))}
        for name, path in (files or {}).items()
        if path is not None
    ]
    return pd.DataFrame(rows, columns=["set", *(field.name for field in fields(Score))])
