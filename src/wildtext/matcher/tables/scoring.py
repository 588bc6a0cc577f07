"""Score a matcher on labelled strings."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wildtext.common.errors import WildtextError
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.tables.ids import registered_id
from wildtext.registry.ids import split_ids

logger = logging.getLogger(__name__)

_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal")


@dataclass(frozen=True)
class Score:
    """Precision, recall and F1 are micro averages over (string, id) pairs."""

    strings: int
    precision: float
    recall: float
    f1: float
    exact: float  # the share of strings whose whole set is right
    calibration_error: float


def score(matcher: Matcher, labelled: pa.Table, min_confidence: float | None = None) -> Score:
    """A match among a string's `allowed_ids` counts neither for the matcher nor against it."""
    if not len(labelled):
        raise WildtextError("there are no labelled strings to score")
    results = matcher.match(labelled["text"].to_pylist(), min_confidence=min_confidence)
    truths, allowed = (_id_sets(matcher, labelled, name) for name in ("ids", "allowed_ids"))
    counted = [
        [match for match in result.matches if match.id in truth or match.id not in ignored]
        for result, truth, ignored in zip(results, truths, allowed, strict=True)
    ]
    pairs = list(zip(counted, truths, strict=True))
    right = np.array([match.id in truth for matches, truth in pairs for match in matches])
    confidence = np.array([match.confidence for matches in counted for match in matches])
    found, returned, wanted = int(right.sum()), len(right), sum(map(len, truths))
    return Score(
        strings=len(results),
        precision=found / max(returned, 1),
        recall=found / max(wanted, 1),
        f1=2 * found / max(returned + wanted, 1),
        exact=sum({m.id for m in matches} == truth for matches, truth in pairs) / len(pairs),
        calibration_error=calibration_error(right, confidence),
    )


def without_total(labelled: pa.Table) -> pa.Table:
    """Drop a spreadsheet's last row of totals, which has no label."""
    for last in labelled.slice(max(len(labelled) - 1, 0)).to_pylist():
        if last["text"].strip(" :").lower() in _TOTALS and not last["ids"]:
            logger.warning("the last row, %r, is not scored", last["text"])
            return labelled.slice(0, len(labelled) - 1)
    return labelled


def check_labels(matcher: Matcher, labelled: pa.Table) -> None:
    """Refuse labels that are all strange to the registry, as row numbers would be."""
    ids = [id for row in labelled["ids"].to_pylist() for id in row]
    if ids and not any(
        registered_id(id, matcher) for id in set().union(*_id_sets(matcher, labelled, "ids"))
    ):
        raise WildtextError(
            f"no label, such as {ids[0][:60]!r}, is an id of this model's; "
            "name the column of ids with --ids"
        )


def _id_sets(matcher: Matcher, labelled: pa.Table, column: str) -> list[set[str]]:
    rows = labelled[column].to_pylist() if column in labelled.column_names else [[]] * len(labelled)
    spelt = {id: registered_id(id, matcher) or id for id in {id for row in rows for id in row}}
    # A trained model's ids are labels, and reading takes one such as "Marsh; Tull" for two.
    own = (id for id in matcher.registry["id"].to_pylist() if not id.startswith("https://"))
    whole = {tuple(parts): {id} for id in own if (parts := split_ids(id)) != [id]}
    loose = {_folded(parts): ids for parts, ids in whole.items()}
    return [
        whole.get(tuple(row)) or loose.get(_folded(row)) or {spelt[id] for id in row}
        for row in rows
    ]


def _folded(ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(id.casefold() for id in ids)


def calibration_error(right: np.ndarray, confidence: np.ndarray, bins: int = 10) -> float:
    """The gap between confidence and accuracy in equal-width bins, weighted by their sizes."""
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, confidence - right)).sum() / max(len(right), 1))
