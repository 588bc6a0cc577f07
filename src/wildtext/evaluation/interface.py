"""What a model must offer to be scored on the LoT-insts paper's three tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Predictions:
    """Each string's best class ("" for no answer), and a confidence from 0 to 1."""

    labels: list[str]
    confidence: NDArray[np.floating]


class NameClassifier(Protocol):
    """Enough for closed-set classification, and to be stored by the catalog."""

    def predict(self, texts: Sequence[str]) -> Predictions:
        """Answer for each raw string, cleaning it as the training strings were cleaned."""

    def save(self, folder: Path) -> None:
        """Write a manifest and data files into an existing, empty folder."""

    @classmethod
    def load(cls, folder: Path) -> Self: ...


@runtime_checkable
class OpenSetModel(NameClassifier, Protocol):
    """Also takes part in open-set classification and verification."""

    def distances(self, left: Sequence[str], right: Sequence[str]) -> NDArray[np.floating]:
        """One number a pair, lower where the two strings seem to name the same institution."""


@runtime_checkable
class ExtensibleModel(Protocol):
    """Also takes new classes without retraining."""

    is_extensible: bool

    def with_classes(self, examples: Mapping[str, Sequence[str]]) -> NameClassifier:
        """A copy that also knows these labels, each from a few raw strings."""
