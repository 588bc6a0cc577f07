"""DeN: denoise the training rows by comparing predictions on whole and shortened titles."""

import numpy as np
from pydantic import Field

from wildtext.common.parameters import Parameters
from wildtext.products.arrays import Floats, Integers, Mask


class DeN(Parameters):
    confidence: float = Field(default=0.8, ge=0, le=1)


def drop_words(title: str) -> str:
    """Algorithm 1: drop five letters' worth of words from each end, and keep at most 15 words."""
    words = title.split()
    for end in (0, -1):
        letters = 0
        while letters < 5 and len(words) >= 4:
            letters += len(words.pop(end))
    return " ".join(words[:15])


def relabel(
    labels: Integers, original: Floats, dropped: Floats, confidence: float
) -> tuple[Integers, Mask]:
    """Algorithm 2, steps 3 to 5, given the predictions on whole and on shortened titles."""
    predicted = original.argmax(axis=1)
    confident = original.max(axis=1) >= confidence
    certain = predicted == dropped.argmax(axis=1)
    unsure = ~certain & (original.max(axis=1) <= confidence) & (dropped.max(axis=1) <= confidence)
    return np.where(confident | certain, predicted, labels), ~unsure
