"""Judge a catalogue's labels by held-out predictions, by neighbours and by its taxonomy."""

from dataclasses import dataclass, replace

import numpy as np

from wildtext.common.label_issues import (
    ClassProbabilities,
    Context,
    Evidence,
    LabelIssues,
    gather_evidence,
)
from wildtext.common.label_issues.probabilities import look_up
from wildtext.common.label_issues.ranking import weighted
from wildtext.products.arrays import Floats, Integers, Mask
from wildtext.products.catalogue.taxonomy import Taxonomy
from wildtext.products.robust.examples import Examples
from wildtext.products.robust.folds import Folds
from wildtext.products.robust.names import name_evidence
from wildtext.products.robust.neighbours import Neighbours, TitleVectors, nearest_in_class
from wildtext.products.robust.overlaps import Overlap, find_catch_alls, find_families, find_overlaps

# Fitted by benchmarks/audit_weights.py, together with those of `label_issues`.
LIKENESS = {
    "names_rival": 0.17,
    "label_neighbours": -3.25,
    "rival_neighbours": 2.55,
    "label_name": -2.91,
    "rival_name": 0.65,
}

_CONTENDERS = 12
# Of a class's titles. Set between Instacart's departments and NoisyAG's topics.
_HALF_SATURATING_WORDS = 25_000
# A label that a fault of the taxonomy seems to explain stays in the list, but under the cut.
_MUTED = 0.3


@dataclass(frozen=True)
class HeldOut:
    folds: Folds
    predictions: ClassProbabilities


@dataclass(frozen=True)
class Findings:
    issues: LabelIssues
    # For each example, those of its rival class that are most like it.
    similar: Integers
    overlaps: list[Overlap]
    # The taxonomy's kinds of product, less those that turned out to be catch-alls.
    is_kind: Mask
    # What the suspicion was weighed from.
    evidence: Evidence
    likeness: dict[str, Floats]


def judge(
    examples: Examples,
    vectors: TitleVectors,
    taxonomy: Taxonomy,
    by_variant: HeldOut,
    by_range: HeldOut,
) -> Findings:
    labels, ranges = examples.labels, by_range.folds.groups
    alone, together = _contenders(labels, by_variant.predictions, by_range.predictions)
    mixed = find_catch_alls(labels, alone, by_variant.folds.groups, len(examples.names))
    overlaps = find_overlaps(labels, alone, by_variant.folds.groups, taxonomy)
    alone, together = (_forgiving(found, labels, taxonomy) for found in (alone, together))
    flat = len(set(taxonomy.parents)) == len(taxonomy.parents)
    context = Context(
        parents=find_families(labels, together, len(examples.names)) if flat else taxonomy.parents,
        support=by_variant.folds.support,
        ranges=ranges,
        range_probabilities=together.probabilities,
        range_support=by_range.folds.support,
        saturation=_saturation(examples),
    )
    evidence = gather_evidence(labels, alone, context)
    own, rival = (
        nearest_in_class(vectors, labels, vectors, classes, ranges)
        for classes in (labels, evidence.rivals)
    )
    likeness = _likeness(examples, evidence.rivals, own, rival)
    # Copies never vouch for a label, but they do speak against one that most of them lack.
    other = weighted(likeness, LIKENESS) - np.log(examples.agreement)
    excused = look_up(taxonomy.compatible, labels, evidence.rivals) > 0
    excused |= ~taxonomy.is_kind[labels] | ~taxonomy.is_kind[evidence.rivals]
    issues = LabelIssues.weigh(evidence, examples.counts, np.where(excused, -np.inf, other))
    blurred = taxonomy.joining([(one.first, one.second) for one in overlaps if one.same])
    of_taxonomy = mixed[labels] | (look_up(blurred.compatible, labels, evidence.rivals) > 0)
    issues = replace(issues, suspicion=issues.suspicion * np.where(of_taxonomy, _MUTED, 1))
    return Findings(issues, rival.examples, overlaps, taxonomy.is_kind & ~mixed, evidence, likeness)


def _contenders(
    labels: Integers, alone: ClassProbabilities, together: ClassProbabilities
) -> list[ClassProbabilities]:
    """Both predictions for the label and the few likeliest classes."""
    if alone.classes.shape[1] <= _CONTENDERS:
        return [alone, together]
    merit = alone.probabilities + together.probabilities + 2 * (alone.classes == labels[:, None])
    kept = np.argpartition(-merit, _CONTENDERS, axis=1)[:, :_CONTENDERS]
    classes = np.take_along_axis(alone.classes, kept, axis=1)
    return [
        ClassProbabilities(classes, np.take_along_axis(found.probabilities, kept, axis=1))
        for found in (alone, together)
    ]


def _forgiving(
    found: ClassProbabilities, labels: Integers, taxonomy: Taxonomy
) -> ClassProbabilities:
    """A class that does not contradict the label counts for it, and a catch-all is no rival."""
    own = found.classes == labels[:, None]
    agrees = own | (look_up(taxonomy.compatible, labels[:, None], found.classes) > 0)
    for_label = (found.probabilities * agrees).sum(axis=1, keepdims=True)
    against = found.probabilities * (~agrees & taxonomy.is_kind[found.classes])
    return ClassProbabilities(found.classes, np.where(own, for_label, against))


def _saturation(examples: Examples) -> Floats:
    lengths = [len(title.split()) for title in examples.titles]
    read = np.bincount(examples.labels, lengths, len(examples.names))
    return read**2 / (read**2 + _HALF_SATURATING_WORDS**2)


def _likeness(
    examples: Examples, rivals: Integers, own: Neighbours, rival: Neighbours
) -> dict[str, Floats]:
    """Each against what is usual for a member, since that differs between catalogues."""
    usual, labels, classes = np.median(own.likeness), examples.labels, len(examples.names)
    name_sums = np.bincount(labels, own.name_likeness, classes) + 5 * own.name_likeness.mean()
    usual_name = name_sums / (np.bincount(labels, minlength=classes) + 5)
    named = examples.name_weights > 0
    return {
        "names_rival": name_evidence(examples.named, labels, rivals, classes),
        "label_neighbours": own.likeness - usual,
        "rival_neighbours": rival.likeness - usual,
        "label_name": (own.name_likeness - usual_name[labels]) * named[labels],
        "rival_name": (rival.name_likeness - usual_name[rivals]) * named[rivals],
    }
