"""`robust` as a scikit-learn classifier of titles."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from wildtext.common.columns import as_texts
from wildtext.common.errors import WildtextError
from wildtext.common.label_issues import ClassProbabilities
from wildtext.common.storage import (
    check_model_target,
    read_manifest,
    replacing_folder,
    write_manifest,
)
from wildtext.products.arrays import Floats
from wildtext.products.auditing.audit import judge
from wildtext.products.catalogue.catalogue import Catalogue
from wildtext.products.catalogue.columns import EvidenceColumns
from wildtext.products.catalogue.inputs import Column, as_details
from wildtext.products.embeddings import AUTO, Embed, choose_encoder, embedder
from wildtext.products.robust.model import RobustModel

KIND = "product"
FORMAT_VERSION = 2
_ARRAYS = "model.safetensors"
# An encoder is known by what it makes of this, wherever its files lie.
_PROBE = "Stainless steel kettle 1.7 l, women's cotton shirt, größe 42, téléphone, 茶"
_ROUNDING = 0.01


class ProductClassifier(ClassifierMixin, BaseEstimator):
    """Learns categories from titles whose labels are partly wrong, without knowing how many.

    `encoder=None` is the fast setting: n-grams alone, and nothing to download. `use_names=False`
    keeps the categories' names from counting as evidence. After `fit`, `classes_` holds the labels,
    `wrong_share_` the estimated share of wrong ones, and `encoder_` the encoder that was chosen.
    """

    def __init__(
        self,
        *,
        encoder: str | None = AUTO,
        use_names: bool = True,
        random_state: int = 0,
    ) -> None:
        self.encoder = encoder
        self.use_names = use_names
        self.random_state = random_state

    def fit(
        self,
        X: Column,
        y: Column,
        *,
        brand: Column | None = None,
        also: Sequence[Column] = (),
        group: Column | None = None,
        categories: Column | None = None,
    ) -> Self:
        """Rows with no title or no label are left out. The options are those of `audit`."""
        return self.learn(Catalogue.check(X, y, categories, brand=brand, also=also, group=group))

    def learn(self, catalogue: Catalogue, columns: EvidenceColumns | None = None) -> Self:
        self.encoder_ = choose_encoder(self.encoder, catalogue.labelled.titles)
        self._plain_text = True
        judgement = judge(catalogue, embedder(self.encoder_), self.use_names, self.random_state)
        self._model, self._probe = judgement.classifier, self._embed_probe()
        self.classes_ = _label_array(catalogue.classes)
        share = judgement.wrong_share
        self.wrong_share_, self.wrong_share_range_ = share.estimate, (share.low, share.high)
        self.columns_ = columns or EvidenceColumns()
        return self

    def predict(self, X: Column, **details: Any) -> np.ndarray:
        """`brand` and `also` help here too, if `fit` had them."""
        return self.predict_with_confidence(X, **details)[0]

    def predict_with_confidence(self, X: Column, **details: Any) -> tuple[np.ndarray, Floats]:
        """Each title's label and its probability, with no array of titles by classes."""
        found = self._probabilities(X, **details)
        return self.classes_[found.best()], found.probabilities.max(axis=1)

    def predict_proba(self, X: Column, **details: Any) -> Floats:
        """Titles by `classes_`. Where there are many, only each title's candidates are not 0."""
        found = self._probabilities(X, **details)
        probabilities = np.zeros((len(found.classes), len(self.classes_)))
        np.put_along_axis(probabilities, found.classes, found.probabilities, axis=1)
        return probabilities

    def save(self, folder: Path | str) -> None:
        """Replace `folder` as a whole, or leave it as it was. The encoder is named, not copied."""
        check_is_fitted(self)
        check_model_target(Path(folder), KIND)
        encoder = self.encoder_
        if encoder and Path(encoder).is_dir():
            encoder = str(Path(encoder).resolve())
        with replacing_folder(Path(folder)) as draft:
            self._model.save(draft / _ARRAYS)
            write_manifest(
                draft,
                KIND,
                FORMAT_VERSION,
                encoder=encoder,
                plain_text=self._plain_text,
                use_names=self.use_names,
                random_state=self.random_state,
                wrong_share=self.wrong_share_,
                wrong_share_range=self.wrong_share_range_,
                classes=self.classes_.tolist(),
                columns=asdict(self.columns_),
                probe=self._probe,
            )

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        manifest = read_manifest(Path(folder), KIND, FORMAT_VERSION)
        try:
            loaded = cls(
                **{name: manifest[name] for name in ("encoder", "use_names", "random_state")}
            )
            loaded.encoder_ = manifest["encoder"]
            # The encoder of a model of version 1 read titles as they were written.
            loaded._plain_text = manifest.get("plain_text", False)
            loaded.classes_ = _label_array(manifest["classes"])
            loaded.wrong_share_ = manifest["wrong_share"]
            loaded.wrong_share_range_ = tuple(manifest.get("wrong_share_range", (0.0, 1.0)))
            loaded.columns_ = EvidenceColumns(**manifest.get("columns", {}))
            loaded._probe = manifest.get("probe", [])
            loaded._model = RobustModel.load(Path(folder) / _ARRAYS, len(loaded.classes_))
        except (KeyError, TypeError, ValueError, OSError) as error:
            raise WildtextError(f"the model in {folder} is damaged; train it again") from error
        return loaded

    def _probabilities(
        self, X: Column, *, brand: Column | None = None, also: Sequence[Column] = ()
    ) -> ClassProbabilities:
        check_is_fitted(self)
        if self._probe:
            now = self._embed_probe()
            if len(now) != len(self._probe) or math.dist(now, self._probe) > _ROUNDING:
                raise WildtextError(
                    f"the encoder {self.encoder_} has changed since this model was trained; "
                    "put the old one back, or train again"
                )
        titles = as_texts(X, "titles")
        details = as_details(len(titles), brand, also)
        return self._model.predict(titles, self._embedder(), details)

    def _embedder(self) -> Embed | None:
        return embedder(self.encoder_, exact=True, plain=self._plain_text)

    def _embed_probe(self) -> list[float]:
        embed = embedder(self.encoder_, exact=True, plain=False)
        return embed([_PROBE])[0].tolist() if embed else []

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _label_array(labels: list[Any]) -> np.ndarray:
    has_text = any(isinstance(label, str) for label in labels)
    return np.array(labels, dtype=object if has_text else None)
