"""The paper's three tasks, for any model that gives a probability to each class."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from wildtext.charbert.name_model import OpenSetNameModel
from wildtext.common.metrics import jensen_shannon
from wildtext.common.progress import progress
from wildtext.corpus.raw_strings import clean_strings
from wildtext.evaluation.interface import Predictions

# Strings scored at a time: no matrix of all rows by all classes is ever held.
BLOCK = 512


class ProbabilityModel(OpenSetNameModel):
    classes: list[str]

    @abstractmethod
    def logits(self, cleaned: Sequence[str]) -> NDArray[np.floating]:
        """A row for each string and a column for each class."""

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """A row for each raw string and a column for each class."""
        return self._softmax(clean_strings(texts, self.rules))

    def classify(self, cleaned: Sequence[str]) -> Predictions:
        """The most probable class, with its probability."""
        labels, confidence = [], np.empty(len(cleaned))
        for block in blocks(len(cleaned), "Classifying"):
            probabilities = self._softmax(cleaned[block])
            labels += [self.classes[best] for best in probabilities.argmax(axis=1)]
            confidence[block] = probabilities.max(axis=1)
        return Predictions(labels, confidence)

    def compare(self, left: Sequence[str], right: Sequence[str]) -> NDArray[np.floating]:
        """The Jensen-Shannon divergence between each pair's two distributions."""
        distances = np.empty(len(left))
        for block in blocks(len(left), "Comparing"):
            distances[block] = jensen_shannon(
                self._softmax(left[block]), self._softmax(right[block])
            )
        return distances

    def _softmax(self, cleaned: Sequence[str]) -> NDArray[np.float64]:
        # In single precision, too many sure answers would tie at 1.
        return softmax(self.logits(cleaned).astype(np.float64), axis=1)


def blocks(rows: int, description: str) -> Sequence[slice]:
    slices = [slice(start, start + BLOCK) for start in range(0, rows, BLOCK)]
    return progress(slices, description, unit="block")
