"""Two passes of trees: every candidate by its terms, then the best few beside their rivals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wildtext.matcher.compiled.arrays import Floats, Indices, ranks
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.rerank.trees import sigmoid
from wildtext.matcher.train.evidence import Candidates, LookCloser, best_rival
from wildtext.matcher.train.passes import GUESS, Mask, Pass, TrainingRows

# The first guess at the log-odds.
_PRIOR = {
    "name_cosine": 3,
    "profile_cosine": 3,
    "example_cosine": 2,
    "name_lead": 4,
    "profile_lead": 4,
    "untrained_search": 2,
}
_PRIOR_CONSTANT = -5
_FINALISTS, _PLAUSIBLE = 6, 0.005
_PLAIN_SHARE = 0.2


class Chances(NamedTuple):
    """That a string names a class."""

    string: Indices
    record: Indices
    chance: Floats


class Ranker(NamedTuple):
    first: Pass
    second: Pass
    line: Floats  # the slope and shift that calibrate the second pass

    def rank(
        self, candidates: Candidates, look_closer: LookCloser, wanted: Mask | bool = False
    ) -> Chances:
        """The finalists, among them any that are `wanted`, and the chance that each is right."""
        candidates = _with_guess(candidates)
        finalists = _finalists(
            candidates, self.first.log_odds(candidates.features), look_closer, wanted
        )
        return _chances(finalists, self.second.log_odds(finalists.features), self.line)


@dataclass(frozen=True)
class TrialCandidates:
    """One trial's candidates, with what is known of their strings."""

    candidates: Candidates
    look_closer: LookCloser
    truth: Indices  # `string * classes + record`, for the right pairs
    classes: int
    group: Indices  # for each string; a class's strings share one

    def is_right(self, candidates: Candidates) -> Mask:
        return np.isin(candidates.string * self.classes + candidates.record, self.truth)


def fit_ranker(
    trials: Sequence[TrialCandidates], settings: MatcherSettings, seed: int
) -> tuple[Ranker, list[Chances]]:
    """Also gives each trial's ranking by trees that did not learn from the string's class."""
    candidates = [_with_guess(trial.candidates) for trial in trials]
    options = {"trees": settings.first_trees, "learning_rate": 0.2, "seed": seed}
    first, log_odds = _fit_pass(trials, candidates, settings.folds, options, thinned=True)
    finalists = [
        _finalists(own, first_log_odds, trial.look_closer)
        for own, first_log_odds, trial in zip(candidates, log_odds, trials, strict=True)
    ]
    options = {"trees": settings.second_trees, "learning_rate": 0.08, "feature_fraction": 0.15}
    options |= {"extra_trees": True, "seed": seed}  # random thresholds resist wrong labels
    second, log_odds = _fit_pass(trials, finalists, settings.folds, options)
    truth = [trial.is_right(own) for trial, own in zip(trials, finalists, strict=True)]
    line = platt_scaling(np.concatenate(log_odds), np.concatenate(truth))
    chances = [_chances(*own, line) for own in zip(finalists, log_odds, strict=True)]
    return Ranker(first, second, line), chances


def platt_scaling(log_odds: Floats, truth: Mask) -> Floats:
    """The slope and shift that fit best, held near 1 and 0 where there is little to go by."""
    from scipy.optimize import minimize

    def loss(line: Floats) -> float:
        scaled = line[0] * log_odds.astype(float) + line[1]
        return (np.logaddexp(0, scaled) - truth * scaled).sum() + 10 * ((line - (1, 0)) ** 2).sum()

    return minimize(loss, (1, 0), bounds=((0.2, 5), (-5, 5))).x.astype(np.float32)


def _chances(finalists: Candidates, log_odds: Floats, line: Floats) -> Chances:
    return Chances(finalists.string, finalists.record, sigmoid(line[0] * log_odds + line[1]))


def _with_guess(candidates: Candidates) -> Candidates:
    terms = [weight * candidates.features[name] for name, weight in _PRIOR.items()]
    return candidates.adding({GUESS: np.sum(terms, axis=0) + _PRIOR_CONSTANT})


def _finalists(
    candidates: Candidates, log_odds: Floats, look_closer: LookCloser, wanted: Mask | bool = False
) -> Candidates:
    string, place = candidates.string, ranks(candidates.string, log_odds)
    odds = np.exp(np.minimum(log_odds, 30).astype(float))
    share = odds / (1 + np.bincount(string, odds)[string])
    kept = (
        wanted | (place < 2) | ((place < _FINALISTS) & (np.maximum(share, odds / 20) > _PLAUSIBLE))
    )
    finalists, log_odds, share = look_closer(candidates.take(kept)), log_odds[kept], share[kept]
    rival, rival_log_odds = best_rival(finalists.string, log_odds, lone=-10)
    margins = {f"{name}_margin": own - own[rival] for name, own in finalists.features.items()}
    standing = {
        "first": log_odds,
        "rival": rival_log_odds,
        "first_margin": log_odds - rival_log_odds,
        GUESS: (0.2 * np.log(share / (1 - share)) + 0.4 * log_odds).astype(np.float32),
    }
    return finalists.adding(margins | standing)


def _fit_pass(
    trials: Sequence[TrialCandidates],
    candidates: Sequence[Candidates],
    folds: int,
    options: dict[str, Any],
    thinned: bool = False,
) -> tuple[Pass, list[Floats]]:
    """The pass, and each trial's log-odds by cross-validation."""
    pairs = list(zip(trials, candidates, strict=True))
    truth = np.concatenate([trial.is_right(own) for trial, own in pairs])
    fold = np.concatenate([trial.group[own.string] for trial, own in pairs]) % folds
    weight = np.ones(len(truth), np.float32)
    if thinned:  # most candidates are plainly wrong: a sample, weighted up, teaches as much
        place = np.concatenate([ranks(own.string, own.features[GUESS]) for own in candidates])
        sampled = np.random.default_rng(options["seed"]).random(len(truth)) < _PLAIN_SHARE
        weight = np.where(~truth & (place >= 3), sampled / _PLAIN_SHARE, weight)
    rows = TrainingRows.of([own.features for own in candidates], truth, weight)
    ends = np.cumsum([len(own.string) for own in candidates])[:-1]
    return rows.fit(**options), np.split(rows.out_of_fold(fold, **options), ends)
