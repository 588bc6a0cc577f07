"""Fit and calibrate on trials, choose the threshold, and then index every string."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.matcher.choose.ranking import rank
from wildtext.matcher.choose.settings import MatcherSettings
from wildtext.matcher.choose.shipped import load_trees
from wildtext.matcher.compiled.arrays import Ragged, groups_of
from wildtext.matcher.index.build import build_index
from wildtext.matcher.index.schema import Index
from wildtext.matcher.model.building import build_parts
from wildtext.matcher.model.stored import Parts
from wildtext.matcher.search.batches import in_parallel
from wildtext.matcher.text.inputs import correction_key
from wildtext.matcher.train.evidence import find_candidates, look_closer
from wildtext.matcher.train.labels import Classes, Labelled, settle, tidy
from wildtext.matcher.train.learned import (
    LABELS,
    Learned,
    Shortlist,
    opinions_of,
    rank_queries,
    shortlists,
)
from wildtext.matcher.train.passes import Pass
from wildtext.matcher.train.ranker import Lesson, Ranker, fit_ranker
from wildtext.matcher.train.reading import Row
from wildtext.matcher.train.trials import FOLDS, TrainingSet, Trial
from wildtext.matcher.train.verifier import Comparison, fit_verifier

SETTINGS = MatcherSettings(first_trees=60, second_trees=250, verifier_trees=100)
HELD_OUT = ("fold", "text", "label", "prediction", "confidence", "is_known")

_UNKNOWN_ACCEPTED = 0.08
_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 0.5, 0.95
_FEWEST_UNKNOWN = 30
_MOST_COMPARED = 6000  # strings that the verifier learns from


class Test(NamedTuple):
    """The answers in one trial."""

    asked: list[int]
    is_known: list[bool]
    shortlists: list[Shortlist]

    @classmethod
    def of(cls, trial: Trial, shortlists: list[Shortlist]) -> "Test":
        return cls(trial.asked.tolist(), trial.is_known.tolist(), shortlists)


@dataclass(frozen=True)
class Trainer:
    labelled: Labelled
    untrained: Parts  # the shipped trees, over the classes' names alone
    data: TrainingSet
    settings: MatcherSettings
    seed: int

    @classmethod
    def of(cls, labelled: Labelled, settings: MatcherSettings, seed: int) -> "Trainer":
        data = TrainingSet.of(labelled, seed)
        if not (data.has_names or labelled.has_registry or np.bincount(data.labels.rows).max() > 1):
            raise WildtextError(
                "no class has two strings to train on, and the labels do not resemble the "
                "strings; add rows, or check which column holds the labels"
            )
        untrained = build_parts(labelled.registry, None, load_trees())
        return cls(labelled, untrained, data, settings, seed)

    def train(self, tested_folds: int = 0) -> Parts:
        """The first `tested_folds` are tested, whether or not the trees need so many strings."""
        trials = self.trials()
        ranker, tests = self.fit_ranker(trials)
        verifier = self.fit_verifier(trials)
        del trials
        threshold = choose_threshold(self._held_out(tests))
        for fold in progress(range(len(tests), tested_folds), "testing", unit=" folds"):
            tests.append(self.test(ranker, self.trial(fold)))
        examples = self.data.examples()
        learned = Learned(
            self.data.index(examples),
            ranker,
            verifier,
            self._labels(),
            pa.Table.from_pandas(self._held_out(tests), preserve_index=False),
            threshold,
            self.labelled.is_exclusive,
        )
        summary = self.untrained.summary | {"examples": len(self.labelled.answers)}
        return replace(
            self.untrained, index=self.shipped_index(examples), summary=summary, learned=learned
        )

    def trials(self) -> list[Trial]:
        """As many as give the trees enough strings to learn from."""
        enough = self.settings.trials * self.settings.held_out_strings
        trials: list[Trial] = []
        for fold in progress(range(FOLDS), "holding out strings", unit=" folds"):
            if sum(len(trial.asked) for trial in trials) < enough:
                trials.append(self.trial(fold))
        return trials

    def fit_ranker(self, trials: Sequence[Trial]) -> tuple[Ranker, list[Test]]:
        """The trees, and their cross-validated answers in each trial."""
        lessons = [self._lesson(trial) for trial in progress(trials, "searching", unit=" folds")]
        ranker, rankings = fit_ranker(lessons, self.settings, self.seed)
        return ranker, [
            Test.of(trial, shortlists(*ranking, len(trial.asked), self.labelled.is_exclusive))
            for trial, ranking in zip(trials, rankings, strict=True)
        ]

    def fit_verifier(self, trials: Sequence[Trial]) -> Pass:
        random, groups, lessons = np.random.default_rng(self.seed), self.data.groups, []
        for trial in trials:
            strangers = trial.strangers[np.argsort(groups[trial.strangers], kind="stable")]
            strangers = strangers[: _MOST_COMPARED // len(trials)]
            compared = Comparison.of(trial.likeness, [self.data.strings[at] for at in strangers])
            lessons.append(compared.lesson(groups[strangers], random))
        return fit_verifier(lessons, self.settings.verifier_trees, self.seed)

    def trial(self, fold: int) -> Trial:
        most = self.settings.trials * self.settings.held_out_strings
        return self.data.trial(
            fold,
            most,
            lambda examples, strings: self.opinions(self.shipped_index(examples), strings),
        )

    def test(self, ranker: Ranker, trial: Trial) -> Test:
        ranking = rank_queries(trial.likeness, ranker, trial.queries, trial.untrained)
        return Test.of(trial, shortlists(*ranking, len(trial.asked), self.labelled.is_exclusive))

    def _lesson(self, trial: Trial) -> Lesson:
        return Lesson(
            find_candidates(trial.likeness, trial.queries, trial.untrained),
            partial(look_closer, trial.likeness, trial.queries),
            trial.is_right,
            self.data.groups[trial.asked],
        )

    def shipped_index(self, examples: Ragged) -> Index:
        """What the shipped trees search: the classes' names or, failing those, the examples."""
        if self.data.has_names:
            return self.untrained.index
        texts = [self.data.strings[at] for at in examples.rows]
        pairs = pd.DataFrame(
            {"text": pd.array(texts, "str"), "record": groups_of(examples.offsets)}
        )
        return build_index(self.labelled.registry, pairs)

    def opinions(self, index: Index, strings: Sequence[str]) -> sparse.csr_array:
        chooser, classes = self.untrained.trees.chooser, len(self.labelled.registry)
        batches = in_parallel(
            lambda batch: opinions_of(rank(index, chooser, batch), len(batch), classes), strings
        )
        return sparse.vstack([sparse.csr_array((0, classes), dtype="f4"), *batches], format="csr")

    def _held_out(self, tests: Sequence[Test]) -> pd.DataFrame:
        """A string with several labels is shown under the one that was answered, if one was."""
        ids, rows = [*self.labelled.registry["id"].to_pylist(), ""], []
        for fold, test in enumerate(tests):
            for string, is_known, shortlist in zip(*test, strict=True):
                text = self.data.strings[string]
                record, confidence = shortlist[0] if shortlist else (-1, 0.0)
                answer = self.labelled.answers[text] or (-1,)
                label = record if record in answer else answer[0]
                rows.append((fold, text, ids[label], ids[record], confidence, is_known))
        return pd.DataFrame(rows, columns=HELD_OUT).astype({"is_known": bool, "confidence": float})

    def _labels(self) -> pa.Table:
        """The labelled strings and, without a registry, the labels themselves."""
        answers, votes = self.labelled.answers, self.labelled.votes
        shares = {text: votes[text][won] / votes[text].total() for text, won in answers.items()}
        if not self.labelled.has_registry:
            taken = set(map(correction_key, answers))
            ids = enumerate(map(tidy, self.labelled.registry["id"].to_pylist()))
            answers = {id: (n,) for n, id in ids if correction_key(id) not in taken} | answers
        columns = [list(answers), list(answers.values()), [shares.get(s, 1.0) for s in answers]]
        return pa.table(columns, LABELS)


def train_parts(
    rows: Sequence[Row], registry: pa.Table | None, settings: MatcherSettings, seed: int
) -> Parts:
    return Trainer.of(settle(rows, Classes(rows, registry)), settings, seed).train()


def choose_threshold(held_out: pd.DataFrame) -> float:
    """The lowest at which few strings of unseen classes are accepted."""
    unknown = held_out["confidence"][~held_out["is_known"]]
    if len(unknown) < _FEWEST_UNKNOWN:
        return _LOWEST_THRESHOLD
    needed = np.floor(100 * unknown.quantile(1 - _UNKNOWN_ACCEPTED) + 1) / 100
    return float(np.clip(needed, _LOWEST_THRESHOLD, _HIGHEST_THRESHOLD))
