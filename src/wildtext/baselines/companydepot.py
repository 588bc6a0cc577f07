"""CompanyDepot v1 (Liu et al., 2016): index, retrieve, rerank, validate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from wildtext.baselines.depot_features import FEATURES, DepotCandidates, retrieve
from wildtext.baselines.search import SearchIndex
from wildtext.baselines.settings import CompanyDepotSettings
from wildtext.baselines.tuning import tune
from wildtext.charbert.name_model import Manifest, NameModel
from wildtext.charbert.probabilities import blocks
from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.common.training.examples import Examples, Validation
from wildtext.evaluation.interface import Predictions

# One held-out string in this many trains the SVM, on winners that the ranker has not seen.
SVM_SHARE = 5

Labelled = tuple[DepotCandidates, NDArray[np.bool_]]  # and which candidates are right


def hold_out(examples: Examples, most: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Rows to keep out of the index, in random order: at most half of any class.

    Every class gives one before any gives a second, as the test set is drawn.
    """
    rows = examples.sample_each_class(len(examples), rng)
    labels = examples.labels[rows]
    ranks = np.arange(len(rows)) - np.searchsorted(labels, labels)
    spare = ranks < examples.class_sizes[labels] // 2
    order = np.lexsort((rng.random(spare.sum()), ranks[spare]))
    return rng.permutation(rows[spare][order][:most])


@dataclass
class CompanyDepot(NameModel):
    kind = "companydepot"

    index: SearchIndex
    settings: CompanyDepotSettings
    ranker: lightgbm.Booster
    svm: list[float]  # a weight for each of the winner's features, then the intercept
    accept_above: float | None = None

    @classmethod
    def fit(
        cls, examples: Examples, validation: Validation, settings: CompanyDepotSettings
    ) -> "CompanyDepot":
        labelled = _training_candidates(examples, settings)
        for_svm = len(labelled) // SVM_SHARE
        index = SearchIndex(examples)
        found = _retrieve_all(validation.texts, index, settings)

        @cache
        def fitted(leaves: int) -> "CompanyDepot":
            ranker = _fit_ranker(labelled[for_svm:], leaves, settings)
            return cls(index, settings, ranker, _fit_svm(labelled[:for_svm], ranker))

        def model(leaves: int, accept_above: float | None) -> "CompanyDepot":
            return replace(fitted(leaves), accept_above=accept_above)

        grid = settings.model_dump(include={"leaves", "accept_above"})
        best = tune(
            cls.kind, grid, lambda **choice: model(**choice)._answer(found).labels, validation
        )
        return model(**best)

    @property
    def description(self) -> str:
        rejecting = "never rejects" if self.accept_above is None else "may reject"
        return f"tantivy, LambdaMART, {rejecting}"

    def classify(self, cleaned: Sequence[str]) -> Predictions:
        """The answer's confidence is the logistic function of the SVM's margin."""
        labels, confidence = [], np.empty(len(cleaned))
        for block in blocks(len(cleaned), "Searching"):
            answers = self._answer([retrieve(t, self.index, self.settings) for t in cleaned[block]])
            labels += answers.labels
            confidence[block] = answers.confidence
        return Predictions(labels, confidence)

    def write_files(self, folder: Path) -> Manifest:
        self.ranker.save_model(folder / "ranker.txt")
        self.index.save(folder)
        settings = self.settings.model_dump()
        return {"settings": settings, "svm": self.svm, "accept_above": self.accept_above}

    @classmethod
    def read_files(cls, folder: Path, manifest: Manifest) -> Self:
        ranker = lightgbm.Booster(model_file=folder / "ranker.txt")
        settings = CompanyDepotSettings(**manifest["settings"])
        index = SearchIndex.load(folder)
        return cls(index, settings, ranker, manifest["svm"], manifest["accept_above"])

    def _answer(self, found: Sequence[DepotCandidates]) -> Predictions:
        labels, margins = [""] * len(found), np.full(len(found), -np.inf)
        answerable = [number for number, candidates in enumerate(found) if candidates.rows]
        winners, features = _rerank([found[number] for number in answerable], self.ranker)
        margins[answerable] = features @ self.svm[:-1] + self.svm[-1]
        for number, winner in zip(answerable, winners, strict=True):
            if self.accept_above is None or margins[number] > self.accept_above:
                labels[number] = self.index.label(found[number].rows[winner])
        return Predictions(labels, expit(margins))


def _retrieve_all(
    texts: Sequence[str], index: SearchIndex, settings: CompanyDepotSettings
) -> list[DepotCandidates]:
    return [retrieve(text, index, settings) for text in progress(texts, "Searching", unit="string")]


def _training_candidates(examples: Examples, settings: CompanyDepotSettings) -> list[Labelled]:
    held = hold_out(examples, settings.held_out, np.random.default_rng(settings.seed))
    outside = set(held.tolist())
    index = SearchIndex(Examples(pair for row, pair in enumerate(examples) if row not in outside))
    found = _retrieve_all(examples.texts.take(held), index, settings)
    labelled = [
        (candidates, np.array([index.label(row) for row in candidates.rows]) == examples.classes[c])
        for candidates, c in zip(found, examples.labels[held], strict=True)
        if candidates.rows
    ]
    if not labelled:
        raise WildtextError("CompanyDepot needs classes with two or more training strings")
    return labelled


def _fit_ranker(
    labelled: Sequence[Labelled], leaves: int, settings: CompanyDepotSettings
) -> lightgbm.Booster:
    data = lightgbm.Dataset(
        np.concatenate([candidates.features for candidates, _ in labelled]),
        np.concatenate([right for _, right in labelled]),
        group=[len(right) for _, right in labelled],
    )
    options = {"objective": "lambdarank", "learning_rate": 0.05, "num_leaves": leaves}
    repeatable = {"seed": settings.seed, "deterministic": True, "force_col_wise": True}
    return lightgbm.train({**options, **repeatable, "verbosity": -1}, data, settings.trees)


def _rerank(
    found: Sequence[DepotCandidates], ranker: lightgbm.Booster
) -> tuple[list[int], NDArray[np.float64]]:
    """Each string's winning candidate, and its features with its score and the runner-up's."""
    winners, features = [], np.empty((len(found), FEATURES + 2))
    for number, candidates in enumerate(found):
        scores = np.asarray(ranker.predict(candidates.features, num_threads=1))
        best_two = np.argsort(-scores, kind="stable")[:2]
        winners.append(int(best_two[0]))
        features[number] = [*candidates.features[best_two[0]], *scores[best_two[[0, -1]]]]
    return winners, features


def _fit_svm(labelled: Sequence[Labelled], ranker: lightgbm.Booster) -> list[float]:
    winners, features = _rerank([candidates for candidates, _ in labelled], ranker)
    right = [bool(rights[winner]) for (_, rights), winner in zip(labelled, winners, strict=True)]
    if len(set(right)) < 2:
        return [0.0] * features.shape[1] + [1.0]  # nothing to tell apart: accept all
    scaler = StandardScaler().fit(features)
    svm = LinearSVC(dual=False).fit(scaler.transform(features), right)
    weights = svm.coef_[0] / scaler.scale_
    return [*weights.tolist(), float(svm.intercept_[0] - weights @ scaler.mean_)]
