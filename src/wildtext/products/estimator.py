"""`robust` as a scikit-learn classifier of titles."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from wildtext.common.errors import WildtextError
from wildtext.common.storage import (
    check_model_target,
    read_manifest,
    replacing_folder,
    write_manifest,
)
from wildtext.products.arrays import Floats
from wildtext.products.catalogue import Catalogue, as_titles
from wildtext.products.embeddings import DEFAULT_ENCODER, embedder
from wildtext.products.robust.model import RobustModel
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.shortlist import Beliefs
from wildtext.products.robust.training import train_robust

KIND = "product"
FORMAT_VERSION = 1
_ARRAYS = "model.safetensors"


class ProductClassifier(ClassifierMixin, BaseEstimator):
    """Learns categories from titles whose labels are partly wrong, without knowing how many.

    `encoder=None` is the fast setting: n-grams alone, and nothing to download. `use_names=False`
    keeps the categories' names from counting as evidence. After `fit`, `classes_` holds the labels
    and `wrong_share_` the estimated share of wrong ones.
    """

    def __init__(
        self,
        *,
        encoder: str | None = DEFAULT_ENCODER,
        use_names: bool = True,
        random_state: int = 0,
    ) -> None:
        self.encoder = encoder
        self.use_names = use_names
        self.random_state = random_state

    def fit(self, X: Iterable[Any], y: Iterable[Any]) -> Self:
        """Rows with no title or no label are left out."""
        catalogue = Catalogue.check(X, y)
        settings = RobustSettings(use_names=self.use_names)
        self._model, verdicts = train_robust(
            catalogue.products, embedder(self.encoder), settings, self.random_state
        )
        self.classes_ = _label_array(catalogue.classes)
        self.wrong_share_ = float(verdicts.suspicion.mean())
        return self

    def predict(self, X: Iterable[Any]) -> np.ndarray:
        return self.predict_with_confidence(X)[0]

    def predict_with_confidence(self, X: Iterable[Any]) -> tuple[np.ndarray, Floats]:
        """Each title's label and its probability, with no array of titles by classes."""
        beliefs = self._beliefs(X)
        return self.classes_[beliefs.best()], beliefs.probabilities.max(axis=1)

    def predict_proba(self, X: Iterable[Any]) -> Floats:
        """Titles by `classes_`. Where there are many, only each title's candidates are not 0."""
        beliefs = self._beliefs(X)
        probabilities = np.zeros((len(beliefs.classes), len(self.classes_)))
        np.put_along_axis(probabilities, beliefs.classes, beliefs.probabilities, axis=1)
        return probabilities

    def save(self, folder: Path | str) -> None:
        """Replace `folder` as a whole, or leave it as it was. The encoder is named, not copied."""
        check_is_fitted(self)
        check_model_target(Path(folder))
        encoder = self.encoder and str(self.encoder)
        if encoder and Path(encoder).is_dir():
            encoder = str(Path(encoder).resolve())
        with replacing_folder(Path(folder)) as draft:
            self._model.save(draft / _ARRAYS)
            write_manifest(
                draft,
                KIND,
                FORMAT_VERSION,
                encoder=encoder,
                use_names=self.use_names,
                random_state=self.random_state,
                wrong_share=self.wrong_share_,
                classes=self.classes_.tolist(),
            )

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        manifest = read_manifest(Path(folder), KIND, FORMAT_VERSION)
        try:
            loaded = cls(
                **{name: manifest[name] for name in ("encoder", "use_names", "random_state")}
            )
            loaded.classes_ = _label_array(manifest["classes"])
            loaded.wrong_share_ = manifest["wrong_share"]
            loaded._model = RobustModel.load(Path(folder) / _ARRAYS, len(loaded.classes_))
        except (KeyError, TypeError, ValueError, OSError) as error:
            raise WildtextError(f"the model in {folder} is damaged; train it again") from error
        return loaded

    def _beliefs(self, titles: Iterable[Any]) -> Beliefs:
        check_is_fitted(self)
        return self._model.predict(as_titles(titles), embedder(self.encoder, exact=True))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _label_array(labels: list[Any]) -> np.ndarray:
    has_text = any(isinstance(label, str) for label in labels)
    return np.array(labels, dtype=object if has_text else None)
