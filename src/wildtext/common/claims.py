"""A paper's claims, each with a verdict from the intervals of the differences that it asserts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Gap:
    """A difference that a claim says is above zero, and half the width of its 95% interval."""

    name: str
    value: float
    margin: float

    def __str__(self) -> str:
        return f"{self.name}: {100 * self.value:+.1f} ± {100 * self.margin:.1f}"


# A string is a reason why the run cannot test the claim.
Evidence = Sequence[Gap | str]


def verdict(evidence: Evidence) -> str:
    """A claim holds if all its gaps are clearly above zero, and one clearly below reverses it."""
    gaps = [each for each in evidence if isinstance(each, Gap)]
    if not gaps or len(gaps) < len(evidence):
        return "untested"
    if any(gap.value < -gap.margin for gap in gaps):
        return "reversed"
    return "holds" if all(gap.value > gap.margin for gap in gaps) else "no difference"


def claims_table(claims: Mapping[str, Evidence], synthetic: bool) -> pd.DataFrame:
    mark = "Synthetic data. " if synthetic else ""
    rows = [
        (claim, verdict(evidence), mark + "; ".join(dict.fromkeys(map(str, evidence))))
        for claim, evidence in claims.items()
    ]
    return pd.DataFrame(rows, columns=["claim", "verdict", "evidence"])
