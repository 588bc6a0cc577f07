"""fastText, with the real library."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from wildtext.baselines.settings import FastTextSettings
from wildtext.baselines.words import words
from wildtext.charbert.name_model import Manifest
from wildtext.charbert.probabilities import ProbabilityModel
from wildtext.common.errors import WildtextError, import_extra
from wildtext.common.training.examples import Examples, Validation

LABEL = "__label__"
_TEMPERATURES = [2.0**power for power in range(11)]
_CALIBRATION_STRINGS = 1000


class FastText(ProbabilityModel):
    kind = "fasttext"

    def __init__(
        self, model: Any, classes: list[str], description: str, temperature: float = 1.0
    ) -> None:
        self._model, self._class_vectors = model, model.get_output_matrix() / temperature
        self.classes, self.description, self.temperature = classes, description, temperature

    @classmethod
    def fit(cls, examples: Examples, settings: FastTextSettings) -> Self:
        library = import_extra("fasttext", "baselines")
        with tempfile.TemporaryDirectory() as folder:
            # Closed before fastText reads it, or Windows would refuse to open it again.
            path = Path(folder, "training.txt")
            with path.open("w", encoding="utf-8", newline="\n") as lines:
                # fastText reads its file in order, and a corpus is sorted by class.
                for row in np.random.default_rng(settings.seed).permutation(len(examples)):
                    lines.write(f"{LABEL}{examples.labels[row]} {_line(examples.texts[row])}\n")
            try:
                model = library.train_supervised(str(path), **_options(settings))
            except RuntimeError as error:
                raise WildtextError(f"fastText stopped: {error} Lower its learning_rate") from error
        classes = [examples.classes[int(label.removeprefix(LABEL))] for label in model.labels]
        features = "words" if settings.word_ngrams == 1 else f"word {settings.word_ngrams}-grams"
        features += " and subwords" if settings.character_ngrams[1] else ""
        return cls(model, classes, f"{features}, {settings.epochs} epochs")

    def calibrated(self, validation: Validation) -> Self:
        """Scale the scores to fit `validation`. Sampled negatives leave most answers tied at 1."""
        number = {label: place for place, label in enumerate(self.classes)}
        known = [row for row, label in enumerate(validation.labels) if label in number]
        rows = known[:: len(known) // _CALIBRATION_STRINGS + 1]
        if not rows:
            return self
        logits = self.logits([validation.texts[row] for row in rows])
        right = logits[np.arange(len(rows)), [number[validation.labels[row]] for row in rows]]
        best = min(_TEMPERATURES, key=lambda t: np.mean(logsumexp(logits / t, axis=1) - right / t))
        cooled = type(self)(self._model, self.classes, self.description, self.temperature * best)
        return cooled.trained_with(self.rules)

    def logits(self, cleaned: Sequence[str]) -> NDArray[np.floating]:
        """The library's own scores, for all classes in one product."""
        vectors = np.array([self._model.get_sentence_vector(_line(text)) for text in cleaned])
        return vectors @ self._class_vectors.T

    def write_files(self, folder: Path) -> Manifest:
        self._model.save_model(str(folder / "model.bin"))
        return {
            "description": self.description,
            "classes": self.classes,
            "temperature": self.temperature,
        }

    @classmethod
    def read_files(cls, folder: Path, manifest: Manifest) -> Self:
        model = import_extra("fasttext", "baselines").load_model(str(folder / "model.bin"))
        return cls(model, manifest["classes"], manifest["description"], manifest["temperature"])


def _line(text: str) -> str:
    return " ".join(words(text))


def _options(settings: FastTextSettings) -> dict[str, Any]:
    return {
        "epoch": settings.epochs,
        "lr": settings.learning_rate,
        "dim": settings.width,
        "loss": settings.loss,
        "neg": settings.negatives,
        "wordNgrams": settings.word_ngrams,
        "minn": settings.character_ngrams[0],
        "maxn": settings.character_ngrams[1],
        "bucket": settings.buckets,
        "thread": settings.threads,
        "seed": settings.seed,
        # Its progress line is redrawn ten times a second, which floods a log file.
        "verbose": 2 if sys.stderr.isatty() else 1,
    }
