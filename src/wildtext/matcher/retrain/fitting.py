"""Fit the two passes that score mentions, and calibrate the second."""

from collections.abc import Iterator, Sequence

import numpy as np

from wildtext.matcher.boosting.fitting import Mask, TrainingRows
from wildtext.matcher.boosting.trees import Features, sigmoid
from wildtext.matcher.compiled.arrays import Floats
from wildtext.matcher.rerank.exclusion import exclude
from wildtext.matcher.rerank.reranker import SECOND_PASS_ABOVE, Passes, second_features
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.retrain.labelling import MentionCandidates

_EASY_BELOW, _EASY_SHARE = -1, 0.15
_SECOND = {"learning_rate": 0.05, "feature_fraction": 0.1, "min_data_in_leaf": 12, "lambda_l2": 5.0}
_SECOND |= {"extra_trees": True}  # random thresholds resist wrong labels


def fit_mention_trees(
    batches: Sequence[MentionCandidates], is_typical: Mask, settings: MatcherSettings, seed: int
) -> tuple[Passes, list[Floats]]:
    """Calibrated on the typical candidates. Also gives each batch's out-of-fold confidences."""

    def by_batch(chance: Floats) -> Iterator[tuple[MentionCandidates, Floats]]:
        ends = np.cumsum([len(batch.truth) for batch in batches])
        return zip(batches, np.split(chance, ends[:-1]), strict=True)

    features = Features.stacked([batch.features for batch in batches])
    truth = np.concatenate([batch.truth for batch in batches])
    weight = np.concatenate([batch.weight for batch in batches])
    fold = np.concatenate([batch.group for batch in batches]) % settings.folds
    options = {"trees": settings.first_trees, "learning_rate": 0.15, "seed": seed}
    first = TrainingRows(features, truth, weight, fold, options)
    first = first.thinned(features["prescore"] < _EASY_BELOW, _EASY_SHARE)

    # The second pass learns from out-of-fold first scores, as fallible as those of new strings.
    chance = sigmoid(first.out_of_fold())
    parts = [second_features(b.features, b.shortlists, own)[1] for b, own in by_batch(chance)]
    rows, options = (
        chance > SECOND_PASS_ABOVE,
        _SECOND | {"trees": settings.second_trees, "seed": seed},
    )
    second = TrainingRows(Features.stacked(parts), truth[rows], weight[rows], fold[rows], options)
    forest, log_odds = second.calibrated(is_typical[rows])
    chance[rows] = sigmoid(log_odds)
    return Passes(first.fit(), forest), [exclude(b.shortlists, own) for b, own in by_batch(chance)]
