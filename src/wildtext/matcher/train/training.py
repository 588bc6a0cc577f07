"""Fit and calibrate on trials, choose the threshold, and then index every string."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.matcher.compiled.arrays import Indices, Ragged, groups_of
from wildtext.matcher.index.build import build_index
from wildtext.matcher.index.schema import Index
from wildtext.matcher.model.building import build_parts
from wildtext.matcher.model.stored import Parts
from wildtext.matcher.rerank.ranking import rank
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.rerank.shipped import load_trees
from wildtext.matcher.search.batches import in_parallel
from wildtext.matcher.text.inputs import correction_key
from wildtext.matcher.train.evidence import closer_look, find_candidates
from wildtext.matcher.train.labels import Classes, Labelled, settle, tidy
from wildtext.matcher.train.learned import (
    LABELS,
    Learned,
    Shortlist,
    opinions_of,
    rank_queries,
    shortlists,
)
from wildtext.matcher.train.passes import Features, Mask, Pass
from wildtext.matcher.train.ranker import Chances, Ranker, TrialCandidates, fit_ranker
from wildtext.matcher.train.reading import Row
from wildtext.matcher.train.trials import FOLDS, TrainingSet, Trial
from wildtext.matcher.train.verifier import Comparison, fit_verifier

SETTINGS = MatcherSettings(first_trees=60, second_trees=250, verifier_trees=100)
HELD_OUT = ("fold", "text", "label", "prediction", "confidence", "is_known")

_UNKNOWN_ACCEPTED = 0.09
_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 0.5, 0.95
_FEWEST_UNKNOWN = 30
_MOST_COMPARED = 1000  # strings of each trial that the verifier learns from


class Test(NamedTuple):
    """The answers in one trial."""

    asked: Indices
    is_known: Mask
    shortlists: list[Shortlist]


class Fitted(NamedTuple):
    ranker: Ranker
    verifier: Pass
    tests: list[Test]  # cross-validated, for each trial that the trees learnt from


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
        ranker, verifier, tests = self.fit()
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

    def fit(self) -> Fitted:
        """Learn from as many trials as give the trees enough strings."""
        enough = self.settings.trials * self.settings.held_out_strings
        asked: list[tuple[Indices, Mask]] = []
        trials, pairs = [], []
        for fold in progress(range(FOLDS), "holding out strings", unit=" folds"):
            if sum(len(strings) for strings, _ in asked) < enough:
                trial = self.trial(fold)
                asked.append((trial.asked, trial.is_known))
                trials.append(self._candidates(trial))
                pairs.append(self._pairs(trial))
        ranker, rankings = fit_ranker(trials, self.settings, self.seed)
        tests = [self._test(*own, ranking) for own, ranking in zip(asked, rankings, strict=True)]
        return Fitted(ranker, fit_verifier(pairs, self.settings.verifier_trees, self.seed), tests)

    def trial(self, fold: int) -> Trial:
        most = self.settings.trials * self.settings.held_out_strings
        return self.data.trial(
            fold, most, lambda examples, asked: self.opinions(self.shipped_index(examples), asked)
        )

    def test(self, ranker: Ranker, trial: Trial) -> Test:
        ranking = rank_queries(trial.likeness, ranker, trial.queries, trial.untrained)
        return self._test(trial.asked, trial.is_known, ranking)

    def _test(self, asked: Indices, is_known: Mask, ranking: Chances) -> Test:
        return Test(asked, is_known, shortlists(*ranking, len(asked), self.labelled.is_exclusive))

    def _candidates(self, trial: Trial) -> TrialCandidates:
        return TrialCandidates(
            find_candidates(trial.likeness, trial.queries, trial.untrained),
            closer_look(trial.likeness, trial.queries),
            trial.truth,
            len(self.labelled.registry),
            self.data.groups[trial.asked],
        )

    def _pairs(self, trial: Trial) -> tuple[Features, Mask]:
        groups = self.data.groups
        strangers = trial.strangers[np.argsort(groups[trial.strangers], kind="stable")]
        strangers = strangers[:_MOST_COMPARED]
        compared = Comparison.of(trial.likeness, [self.data.strings[at] for at in strangers])
        return compared.training_pairs(groups[strangers], np.random.default_rng(self.seed))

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
        reranker, classes = self.untrained.trees.reranker, len(self.labelled.registry)
        batches = in_parallel(
            lambda batch: opinions_of(rank(index, reranker, batch), len(batch), classes), strings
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
