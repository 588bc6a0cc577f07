"""Two passes of trees: every candidate by its terms, then the best few beside their rivals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildtext.matcher.choose.settings import MatcherSettings
from wildtext.matcher.choose.trees import Forest, fit_forest, sigmoid
from wildtext.matcher.compiled.arrays import Floats, Indices, ranks
from wildtext.matcher.train.evidence import Candidates, best_rival

# The trees only correct these log-odds, so a table too small to grow any still gives a model.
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
_FEWEST_OF_A_KIND = 30  # right candidates, and wrong ones, that trees can learn from
_NO_TREES = Forest(np.zeros((1, 1), np.uint16), np.zeros((1, 1), "f4"), np.zeros((1, 2), "f4"))

LookCloser = Callable[[Candidates], Candidates]


class Pass(NamedTuple):
    forest: Forest
    feature_names: NDArray[np.str_]

    def log_odds(self, candidates: Candidates) -> Floats:
        values = candidates.table(self.feature_names.tolist())
        return candidates.features["start"] + self.forest.log_odds(values)


class Ranker(NamedTuple):
    first: Pass
    second: Pass
    line: Floats  # the slope and shift that calibrate the second pass

    def rank(self, candidates: Candidates, look_closer: LookCloser) -> tuple[Candidates, Floats]:
        """The finalists, and the chance that each is right."""
        candidates = _started(candidates)
        finalists = _finalists(candidates, self.first.log_odds(candidates), look_closer)
        return finalists, sigmoid(self.line[0] * self.second.log_odds(finalists) + self.line[1])


@dataclass(frozen=True)
class Lesson:
    """One trial's candidates, with what is known of their strings."""

    candidates: Candidates
    look_closer: LookCloser
    is_right: Callable[[Candidates], NDArray[np.bool_]]
    group: Indices  # for each string; a class's strings share one


def fit_ranker(
    lessons: Sequence[Lesson], settings: MatcherSettings, seed: int
) -> tuple[Ranker, list[tuple[Candidates, Floats]]]:
    """Also gives each lesson's ranking by trees that did not learn from the string's class."""
    candidates = [_started(lesson.candidates) for lesson in lessons]
    options = {"trees": settings.first_trees, "learning_rate": 0.2, "seed": seed}
    first, log_odds = _fit_pass(lessons, candidates, settings.folds, options, thinned=True)
    finalists = [
        _finalists(*parts, lesson.look_closer)
        for *parts, lesson in zip(candidates, log_odds, lessons, strict=True)
    ]
    options = {"trees": settings.second_trees, "learning_rate": 0.06, "feature_fraction": 0.15}
    options |= {"extra_trees": True, "seed": seed}  # random thresholds resist wrong labels
    second, log_odds = _fit_pass(lessons, finalists, settings.folds, options)
    truth = [lesson.is_right(own) for lesson, own in zip(lessons, finalists, strict=True)]
    line = platt_scaling(np.concatenate(log_odds), np.concatenate(truth))
    chances = [sigmoid(line[0] * own + line[1]) for own in log_odds]
    return Ranker(first, second, line), list(zip(finalists, chances, strict=True))


def platt_scaling(log_odds: Floats, truth: NDArray[np.bool_]) -> Floats:
    """The slope and shift that fit best, held near 1 and 0 where there is little to go by."""
    from scipy.optimize import minimize

    def loss(line: Floats) -> float:
        scaled = line[0] * log_odds.astype(float) + line[1]
        return (np.logaddexp(0, scaled) - truth * scaled).sum() + 10 * ((line - (1, 0)) ** 2).sum()

    return minimize(loss, (1, 0), bounds=((0.2, 5), (-5, 5))).x.astype(np.float32)


def _started(candidates: Candidates) -> Candidates:
    terms = (weight * candidates.features[name] for name, weight in _PRIOR.items())
    return candidates.adding({"start": sum(terms, np.float32(_PRIOR_CONSTANT))})


def _finalists(candidates: Candidates, log_odds: Floats, look_closer: LookCloser) -> Candidates:
    string, place = candidates.string, ranks(candidates.string, log_odds)
    odds = np.exp(np.minimum(log_odds, 30).astype(float))
    share = odds / (1 + np.bincount(string, odds)[string])
    kept = (place < 2) | ((place < _FINALISTS) & (np.maximum(share, odds / 20) > _PLAUSIBLE))
    finalists, log_odds, share = look_closer(candidates.take(kept)), log_odds[kept], share[kept]
    rival, rival_log_odds = best_rival(finalists.string, log_odds, lone=-10)
    margins = {f"{name}_margin": own - own[rival] for name, own in finalists.features.items()}
    standing = {
        "first": log_odds,
        "rival": rival_log_odds,
        "first_margin": log_odds - rival_log_odds,
        "start": 0.7 * np.log(share / (1 - share)).astype(np.float32),
    }
    return finalists.adding(margins | standing)


def _fit_pass(
    lessons: Sequence[Lesson],
    candidates: Sequence[Candidates],
    folds: int,
    options: dict[str, Any],
    thinned: bool = False,
) -> tuple[Pass, list[Floats]]:
    """The pass, and each lesson's log-odds by cross-validation."""
    names, pairs = list(candidates[0].features), list(zip(lessons, candidates, strict=True))
    values = np.concatenate([own.table(names) for own in candidates])
    truth = np.concatenate([lesson.is_right(own) for lesson, own in pairs])
    fold = np.concatenate([lesson.group[own.string] for lesson, own in pairs]) % folds
    start, weight = values[:, names.index("start")], np.ones(len(truth), np.float32)
    if thinned:  # most candidates are plainly wrong: a sample, weighted up, teaches as much
        place = np.concatenate([ranks(own.string, own.features["start"]) for own in candidates])
        sampled = np.random.default_rng(options["seed"]).random(len(truth)) < _PLAIN_SHARE
        weight = np.where(~truth & (place >= 3), sampled / _PLAIN_SHARE, weight)

    def fit(rows: NDArray[np.bool_]) -> Forest:
        rows = rows & (weight > 0)
        if min(truth[rows].sum(), (~truth[rows]).sum()) < _FEWEST_OF_A_KIND:
            return _NO_TREES
        return fit_forest(values[rows], truth[rows], weight[rows], offset=start[rows], **options)

    log_odds = start.copy()
    for held_out in (fold == number for number in range(folds)):
        log_odds[held_out] += fit(~held_out).log_odds(values[held_out])
    ends = np.cumsum([len(own.string) for own in candidates])[:-1]
    return Pass(fit(weight > 0), np.array(names)), np.split(log_odds, ends)
