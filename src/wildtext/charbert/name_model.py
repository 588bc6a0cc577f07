"""The base of the first paper's models: they take raw strings, and are stored as folders."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from wildtext.common.errors import WildtextError
from wildtext.common.storage import read_manifest, write_manifest
from wildtext.corpus.cleaning import CleaningRules
from wildtext.corpus.raw_strings import clean_strings, stored_rules
from wildtext.evaluation.interface import Predictions

FORMAT_VERSION = 3  # 1 had no cleaning rules, and 2 none of the owner's

Manifest = dict[str, Any]


class NameModel(ABC):
    """A method names its `kind`, and gives `classify`, `write_files` and `read_files`."""

    kind: ClassVar[str]
    rules = CleaningRules()

    @abstractmethod
    def classify(self, cleaned: Sequence[str]) -> Predictions:
        """Answer for strings that are clean already."""

    @abstractmethod
    def write_files(self, folder: Path) -> Manifest:
        """Write the model's data, and give the details that its manifest should hold."""

    @classmethod
    @abstractmethod
    def read_files(cls, folder: Path, manifest: Manifest) -> Self: ...

    def trained_with(self, rules: CleaningRules) -> Self:
        """Note the rules that cleaned the training strings, to apply them to all others."""
        self.rules = rules
        return self

    def predict(self, texts: Sequence[str]) -> Predictions:
        """Each raw string's class. One that cleaning leaves empty gets no answer."""
        cleaned = clean_strings(texts, self.rules)
        answers = self.classify(cleaned)
        filled = [bool(text.strip()) for text in cleaned]
        return Predictions(
            [label if has else "" for label, has in zip(answers.labels, filled, strict=True)],
            np.where(filled, answers.confidence, 0.0),
        )

    def save(self, folder: Path) -> None:
        details = self.write_files(folder)
        rules = self.rules.as_data()
        write_manifest(folder, self.kind, FORMAT_VERSION, cleaning=rules, **details)

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        folder = Path(folder)
        with opening(folder, cls.kind, FORMAT_VERSION) as manifest:
            if manifest["format_version"] == 1:
                manifest["cleaning"] = stored_rules(folder).as_data()
            rules = CleaningRules(**manifest["cleaning"])
            return cls.read_files(folder, manifest).trained_with(rules)


class OpenSetNameModel(NameModel):
    """With `compare`, a method also takes part in the open-set tasks."""

    @abstractmethod
    def compare(self, left: Sequence[str], right: Sequence[str]) -> NDArray[np.floating]:
        """The distance within each pair of strings that are clean already."""

    def distances(self, left: Sequence[str], right: Sequence[str]) -> NDArray[np.floating]:
        left, right = clean_strings(left, self.rules), clean_strings(right, self.rules)
        if len(left) != len(right):
            raise WildtextError(f"cannot pair {len(left)} strings with {len(right)}")
        return self.compare(left, right)


@contextmanager
def opening(folder: Path, kind: str, version: int = 1) -> Iterator[Manifest]:
    """Yield a stored model's manifest, and report damage to the files that the block reads."""
    manifest = read_manifest(folder, kind, version)
    try:
        yield manifest
    except Exception as error:
        # The first release wrote no checksums, so its damage shows only as a library's error.
        if "files" in manifest or isinstance(error, WildtextError):
            raise
        raise WildtextError(f"{folder} is damaged; copy or train the model again") from error
