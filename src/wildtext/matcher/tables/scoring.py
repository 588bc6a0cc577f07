"""Score a matcher on labelled strings."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wildtext.common.errors import WildtextError
from wildtext.matcher.matcher import Matcher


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
    if not len(labelled):
        raise WildtextError("there are no labelled strings to score")
    results = matcher.match(labelled["text"].to_pylist(), min_confidence=min_confidence)
    truths = [set(ids) for ids in labelled["ids"].to_pylist()]
    pairs = list(zip(results, truths, strict=True))
    right = np.array([match.id in truth for result, truth in pairs for match in result.matches])
    confidence = np.array([match.confidence for result in results for match in result.matches])
    found, returned, wanted = int(right.sum()), len(right), sum(map(len, truths))
    return Score(
        strings=len(results),
        precision=found / max(returned, 1),
        recall=found / max(wanted, 1),
        f1=2 * found / max(returned + wanted, 1),
        exact=sum({m.id for m in result.matches} == truth for result, truth in pairs) / len(pairs),
        calibration_error=calibration_error(right, confidence),
    )


def calibration_error(right: np.ndarray, confidence: np.ndarray, bins: int = 10) -> float:
    """The gap between confidence and accuracy in equal-width bins, weighted by their sizes."""
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, confidence - right)).sum() / max(len(right), 1))
