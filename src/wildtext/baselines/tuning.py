"""Choosing a baseline's settings by accuracy on the validation set."""

import itertools
import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from wildtext.common.metrics import accuracy
from wildtext.common.recording import record, trial
from wildtext.common.training.examples import Validation

log = logging.getLogger(__name__)


def tune(
    name: str,
    grid: Mapping[str, Sequence[Any]],
    answers: Callable[..., Sequence[str]],
    validation: Validation,
) -> dict[str, Any]:
    """The combination from `grid` whose `answers(**combination)` are most often right.

    Ties go to the first, and so does the choice when there is no validation set.
    """
    choices = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    if len(choices) == 1 or not validation.texts:
        return choices[0]
    scores = []
    for number, choice in enumerate(choices, start=1):
        with trial(f"{name}/{number}", choice):
            scores.append(accuracy(validation.labels, answers(**choice)))
            record({"validation_accuracy": scores[-1]})
    best = choices[scores.index(max(scores))]
    log.info("%s: %s is best of %d, at %.4f on validation", name, best, len(choices), max(scores))
    return best
