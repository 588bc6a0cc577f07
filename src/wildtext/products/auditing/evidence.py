"""What speaks against each label, and for the best other category, as named terms."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logsumexp, softmax

from wildtext.common.label_issues import ClassProbabilities, find_label_issues
from wildtext.common.label_issues.probabilities import look_up
from wildtext.products.arrays import Floats, Integers, Mask
from wildtext.products.auditing.names import NameScale, name_cosines
from wildtext.products.auditing.neighbours import Neighbours, nearest_in_class
from wildtext.products.auditing.overlaps import Overlap, find_mixed, find_overlaps
from wildtext.products.catalogue.taxonomy import Taxonomy
from wildtext.products.embeddings import Embed
from wildtext.products.robust.training import RobustTraining

Terms = dict[str, Floats]

# The score of a class that takes no part in a comparison. Finite, so that differences are.
_ABSENT = np.float32(-1e3)
# Soft, so that the label's name is compared with names in general and not only with the best.
_NAME_SHARPNESS = 0.6
# A margin begins to count at about this many standard deviations.
_OUTLIER, _LEAST_DEVIATION = 2.5, 0.3
# However tidy the shop, a model doubts a class of which it has seen few other products.
_DEVIATION_IF_ALONE = 5.0


@dataclass(frozen=True)
class Suggestions:
    classes: Integers
    neighbours: Neighbours
    # Of the log odds that each is the right one.
    terms: Terms


@dataclass(frozen=True)
class Evidence:
    # Of the log odds that each example's label is wrong.
    terms: Terms
    # The chance that it is, if mistakes are slips that fall at random, at a rate fitted by EM.
    slips: Floats
    rivals: Suggestions
    # The examples that have no rival, or none that can be told from their label.
    excused: Mask
    overlaps: list[Overlap]
    # The taxonomy's kinds of product, less those whose contents turned out to be mixed.
    is_kind: Mask
    name_scale: NameScale

    @classmethod
    def gather(
        cls,
        training: RobustTraining,
        taxonomy: Taxonomy,
        also_listed: sparse.csr_matrix,
        embed: Embed | None,
    ) -> Self:
        """`also_listed` is examples by classes: the categories of each example's products."""
        examples, candidates = training.examples, training.fits.candidates
        labels, rows = examples.labels, np.arange(len(examples))
        given = candidates == labels[:, None]
        ngrams = training.fits.features["ngrams"][: len(examples)]
        cosines = cosines_with_names(training, examples.titles, ngrams, candidates, embed)
        name_scale = NameScale.fit(cosines, given, labels)
        names = name_scale.scores(cosines)

        held_out = ClassProbabilities(candidates, softmax(training.by_variant, axis=1))
        variants = training.variants.groups
        is_kind = taxonomy.is_kind & ~find_mixed(labels, held_out, variants, taxonomy)
        overlaps = find_overlaps(labels, held_out, variants, taxonomy)
        # A category above the label, or beside it on the product, is neither for it nor against.
        agreeing = given | (look_up(taxonomy.covers, labels[:, None], candidates) > 0)
        rivalling = is_kind[candidates] & ~agreeing
        rivalling &= look_up(taxonomy.covers, candidates, labels[:, None]) == 0
        rivalling &= look_up(also_listed, rows[:, None], candidates) == 0

        def margin(scores: Floats) -> Floats:
            against, given_label = (np.where(it, scores, _ABSENT) for it in (rivalling, agreeing))
            return (logsumexp(against, axis=1) - logsumexp(given_label, axis=1)).clip(-20, 20)

        scores = (training.by_variant + training.by_product_line) / 2
        rivals = suggest(training, ngrams, candidates, rivalling, scores, names)
        best_by_model, best_by_name = (
            np.where(rivalling, it, _ABSENT).argmax(axis=1) for it in (scores, names)
        )
        terms = {
            "contradiction": _outlier_score(margin(scores), training.variants.support),
            "name_misfit": margin(_NAME_SHARPNESS * names) - np.log(candidates.shape[1]),
            "agreement": (best_by_model == best_by_name) * name_scale.trust,
            "nearest_rival": rivals.neighbours.similarities[:, 0],
        }
        same = taxonomy.joining([(one.first, one.second) for one in overlaps if one.same])
        excused = ~rivalling.any(axis=1) | (look_up(same.covers, labels, rivals.classes) > 0)
        for_label = (held_out.probabilities * ~rivalling).sum(axis=1, keepdims=True)
        forgiving = np.where(given, for_label, held_out.probabilities * rivalling)
        predictions = ClassProbabilities(candidates, forgiving)
        slips = find_label_issues(labels, predictions, training.variants.support).suspicion
        return cls(
            terms,
            slips * (is_kind[labels] & ~excused),
            rivals,
            excused,
            overlaps,
            is_kind,
            name_scale,
        )


def _outlier_score(margins: Floats, support: Integers) -> Floats:
    """How far each margin is above what is usual in the shop, if it is above 0 too.

    It is never negative, since a model that has learnt a mistake must not vouch for it.
    """
    low, lower, median, upper = np.percentile(margins, [16, 25, 50, 75])
    # Where over a quarter of the labels are wrong, only the lower half shows the usual spread.
    deviation = min((upper - lower) / 1.35, 1.5 * (median - low)) + _LEAST_DEVIATION
    deviations = np.maximum(deviation, _DEVIATION_IF_ALONE / np.sqrt(1 + support))
    return np.logaddexp(0, (margins - min(median, 0)) / deviations - _OUTLIER) * expit(margins)


def cosines_with_names(
    training: RobustTraining,
    titles: list[str],
    ngrams: sparse.csr_matrix,
    candidates: Integers,
    embed: Embed | None,
) -> Floats:
    """By embedding or, without an encoder, by n-grams. All 0 if names are not to count."""
    examples = training.examples
    if not training.fits.settings.use_names:
        return np.zeros(candidates.shape, dtype=np.float32)
    if embed:
        return name_cosines(embed(titles), embed(examples.leaves), candidates)
    return name_cosines(ngrams, training.fits.views.ngrams.transform(examples.leaves), candidates)


def suggest(
    training: RobustTraining,
    ngrams: sparse.csr_matrix,
    candidates: Integers,
    eligible: Mask,
    scores: Floats,
    names: Floats,
) -> Suggestions:
    """Each title's best eligible candidate, by a model's scores and the names' together."""
    rows, chances = np.arange(len(scores)), softmax(np.where(eligible, scores + names, _ABSENT), 1)
    best = chances.argmax(axis=1)
    classes, known = candidates[rows, best], training.fits.features["ngrams"]
    neighbours = nearest_in_class(known, training.examples.labels, ngrams, classes)
    # The name is all that a category without products has.
    to_name = ngrams.multiply(known[len(training.examples) + classes]).sum(axis=1).A1
    terms = {
        "lead": -np.log(1.001 - chances[rows, best]),
        "nearest": np.maximum(neighbours.similarities[:, 0], to_name),
    }
    return Suggestions(classes, neighbours, terms)
