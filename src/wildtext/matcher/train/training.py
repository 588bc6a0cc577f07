"""Refine the shipped trees on folds of a user's labels, choose a threshold, and index them all."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.matcher.boosting.fitting import Mask
from wildtext.matcher.cluster.pairs import training_pairs
from wildtext.matcher.compiled.arrays import ranks
from wildtext.matcher.index.build import IndexBuilder
from wildtext.matcher.model.building import index_artifacts
from wildtext.matcher.model.indexing import Indexer, names_of
from wildtext.matcher.model.stored import Artifacts
from wildtext.matcher.model.trained import TrainedModel
from wildtext.matcher.rerank.lists import list_confidence
from wildtext.matcher.rerank.ranking import Shortlist, as_shortlists
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.rerank.shipped import Trees, load_trees
from wildtext.matcher.text.inputs import correction_key
from wildtext.matcher.train.estimates import DEFAULT_THRESHOLD, FEWEST_SCORED, choose_threshold
from wildtext.matcher.train.fitting import TrainingCandidates, fit_list_trees
from wildtext.matcher.train.folds import FOLDS, Fold, TrainingSet
from wildtext.matcher.train.labels import Classes, Labelled, settle
from wildtext.matcher.train.reading import Row

SETTINGS = MatcherSettings(first_trees=60, second_trees=250, verifier_trees=100)
HELD_OUT = {"fold": int, "text": str, "label": str, "prediction": str, "confidence": float}
HELD_OUT |= {"is_known": bool, "is_labelled": bool}

_MOST_INDEXED = 400_000  # texts in all folds together, which bounds the time for a long list
_MOST_PAIRED, _MOST_OF_A_CLASS = 3000, 12  # strings that the pair model learns from


class Trainer:
    def __init__(
        self, labelled: Labelled, settings: MatcherSettings, seed: int, use_encoder: bool = False
    ) -> None:
        self.labelled, self.settings, self.seed = labelled, settings, seed
        classes = len(labelled.registry)
        self.registry = without_names(labelled.registry, np.full(classes, not labelled.has_names))
        names = names_of(self.registry)
        # A string that only repeats its class's name is no test, and teaches nothing.
        listed = set(zip(names["record"], map(correction_key, names["text"]), strict=True))
        answers = {
            text: answer
            for text, answer in labelled.answers.items()
            if len(answer) != 1 or (answer[0], correction_key(text)) not in listed
        }
        has_names = np.bincount(names["record"], minlength=classes) > 0
        self.data = TrainingSet(answers, self.registry["id"].to_pylist(), has_names, seed)
        sizes = np.bincount(self.data.record, minlength=classes)
        if not labelled.has_names and sizes.max() < 2:
            raise WildtextError(
                "no class has two strings to train on, and the labels do not resemble the "
                "strings; add rows, or check which column holds the labels"
            )
        examples = self.data.examples()
        self.indexer = Indexer.for_list(self.registry, examples, load_trees(), use_encoder)
        # Institutions get the trees for lists, and so refinement, only if half of them have labels.
        # Labels for a small part of ROR would teach the trees to doubt the rest.
        if 2 * len(set().union(*labelled.answers.values())) >= classes:
            self.indexer = replace(self.indexer, with_similarity=True)
        self.is_exclusive = labelled.is_exclusive and self.indexer.with_similarity
        self._most_folds = min(_MOST_INDEXED // (len(names) + len(answers)) or 1, FOLDS)

    def train(self, tested_folds: int = 0) -> Artifacts:
        """At least `tested_folds` are used, so that the last model's test is repeated."""
        trees, held_out = self.refine(tested_folds)
        indexer, refines = replace(self.indexer, trees=trees), self.indexer.with_similarity
        artifacts = index_artifacts(self.registry, self.labelled.examples(), indexer, not refines)
        threshold = choose_threshold(held_out) if refines else DEFAULT_THRESHOLD
        held_out_table = pa.Table.from_pandas(held_out, preserve_index=False)
        return replace(
            artifacts,
            registry=self.labelled.registry,
            ranker=replace(artifacts.ranker, is_exclusive=self.is_exclusive),
            summary=artifacts.summary | {"examples": len(self.labelled.answers)},
            trained=TrainedModel(self.labelled.table(), held_out_table, threshold),
        )

    def refine(self, tested_folds: int = 0) -> tuple[Trees, pd.DataFrame]:
        """The trees, and held-out answers by trees that did not learn from the query's class."""
        folds, trees = self._folds(tested_folds), self.indexer.trees
        rankers = (
            (self.indexer.index(builder, fold.examples), fold)
            for fold in progress(folds, "holding out strings", unit=" folds")
            for builder in [IndexBuilder(without_names(self.registry, fold.is_unseen))]
        )
        if not (folds and self.indexer.with_similarity):
            lists = [ranker.shortlists(self._texts(fold)) for ranker, fold in rankers]
            return trees, self._held_out(folds, lists)
        batches = [
            TrainingCandidates(
                ranker.candidates(self._texts(fold)),
                fold.truth,
                self.data.groups[fold.queries],
                np.ones(len(fold.queries), np.float32),
            )
            for ranker, fold in rankers
        ]
        passes, scored = fit_list_trees(batches, self.settings, self.seed, trees.lists)
        lists = []
        for fold, (final, log_odds) in zip(folds, scored, strict=True):
            confidence = list_confidence(final, log_odds, self.is_exclusive)
            lists.append(as_shortlists(final, confidence, len(fold.queries)))
        return self._with_refined_pairs(trees._replace(lists=passes)), self._held_out(folds, lists)

    def _folds(self, at_least: int) -> list[Fold]:
        enough, folds = self.settings.trials * self.settings.held_out_strings, list[Fold]()
        for number in range(max(self._most_folds, at_least)):
            if number < at_least or sum(len(fold.queries) for fold in folds) < enough:
                folds.append(self.data.fold(number, enough))
        # Without trees to refine, folds only fill the report, which needs enough queries.
        if not self.indexer.with_similarity and sum(len(f.queries) for f in folds) < FEWEST_SCORED:
            return []
        return [fold for fold in folds if len(fold.queries)]

    def _texts(self, fold: Fold) -> list[str]:
        return [self.data.strings[at] for at in fold.queries]

    def _with_refined_pairs(self, trees: Trees) -> Trees:
        groups = self.data.groups
        chosen = np.flatnonzero(ranks(groups, np.zeros(len(groups))) < _MOST_OF_A_CLASS)
        luck = np.random.default_rng(self.seed).random(groups.max() + 1)
        chosen = chosen[np.argsort(luck[groups[chosen]], kind="stable")][:_MOST_PAIRED]
        texts = [self.data.strings[at] for at in chosen]
        rows = training_pairs(texts, groups[chosen], self.settings, self.seed)
        return trees._replace(pairs=rows.refine(trees.pairs)[0])

    def _held_out(self, folds: Sequence[Fold], lists: Sequence[list[Shortlist]]) -> pd.DataFrame:
        """A string with several labels is shown under the one that was answered, if one was."""
        ids, rows = [*self.registry["id"].to_pylist(), ""], []
        for fold, shortlists in zip(folds, lists, strict=True):
            for at in np.flatnonzero(fold.is_typical):
                string = fold.queries[at]
                record, confidence = shortlists[at][0] if shortlists[at] else (-1, 0.0)
                answer = self.data.answers[string] or (-1,)
                label = record if record in answer else answer[0]
                row = fold.number, self.data.strings[string], ids[label], ids[record], confidence
                rows.append((*row, bool(fold.truth[at]), fold.is_labelled[at]))
        return pd.DataFrame(rows, columns=list(HELD_OUT)).astype(HELD_OUT)


def train_artifacts(
    rows: Sequence[Row], registry: pa.Table | None, settings: MatcherSettings, seed: int
) -> Artifacts:
    return Trainer(settle(rows, Classes(rows, registry)), settings, seed).train()


def without_names(registry: pa.Table, hidden: Mask) -> pa.Table:
    """The `hidden` records keep their numbers, and have no names."""
    for column in ("name", "labels", "aliases", "acronyms"):
        empty = pa.scalar("" if column == "name" else [], registry[column].type)
        cells = pc.if_else(hidden, empty, registry[column])
        registry = registry.set_column(registry.column_names.index(column), column, cells)
    return registry
