"""The terms that a string shares with a name, an example or a profile, and those that differ."""

import numpy as np

from wildtext.common.kernels import kernel
from wildtext.matcher.compiled.arrays import Floats, Indices, Ragged
from wildtext.matcher.similarity.terms import KINDS

# For each kind of term. "Missing" terms are only in the other text, and "extra" ones only in the
# query. A "specific" term is shared, and most of the texts that have it are this record's.
OVERLAP = (
    "found",
    "covered",
    "missing",
    "most_missing",
    "extra",
    "most_extra",
    "specific",
    "most_specific",
)
_FOUND, _COVERED, _MISSING, _MOST_MISSING, _EXTRA, _MOST_EXTRA, _SPECIFIC, _MOST_SPECIFIC = range(
    len(OVERLAP)
)
_MEASURES = len(OVERLAP)


@kernel
def closest(
    queries: Ragged,
    string: Indices,
    others: Ragged,
    choices: Ragged,
    record: Indices,
    weight: Floats,
) -> tuple[Indices, Floats]:
    """For each pair of a query and a record, the record's most similar text, and its cosine.

    A record without texts has -1.
    """
    best, cosines = np.full(len(string), -1), np.zeros(len(string), np.float32)
    held = np.full(len(weight), -1, np.int32)
    for pair in range(len(string)):
        own = 1e-9
        for entry in queries.rows[
            queries.offsets[string[pair]] : queries.offsets[string[pair] + 1]
        ]:
            held[entry.term] = pair
            own += weight[entry.term] ** 2
        for other in choices.rows[
            choices.offsets[record[pair]] : choices.offsets[record[pair] + 1]
        ]:
            shared, size = 0.0, 1e-9
            for entry in others.rows[others.offsets[other] : others.offsets[other + 1]]:
                square = weight[entry.term] ** 2
                size += square * entry.share**2
                shared += square * entry.share * (held[entry.term] == pair)
            cosine = shared / np.sqrt(own * size)
            if best[pair] < 0 or cosine > cosines[pair]:
                best[pair], cosines[pair] = other, cosine
    return best, cosines


@kernel
def overlap(
    queries: Ragged,
    string: Indices,
    others: Ragged,
    other: Indices,
    size: Indices,
    weights: Floats,
) -> Floats:
    """OVERLAP for each pair and kind of term, or -1 where there is nothing to compare.

    `size` is how many texts each other stands for. A term's row of `weights` has its weight,
    how many texts hold it, and its cost if it is missing and if it is extra.
    """
    result = np.full((len(string), KINDS, _MEASURES), -1, np.float32)
    held, shared = np.full(len(weights), -1, np.int32), np.full(len(weights), -1, np.int32)
    totals = np.zeros((KINDS, 2), np.float32)
    for pair in range(len(string)):
        if other[pair] < 0:
            continue
        own = queries.rows[queries.offsets[string[pair]] : queries.offsets[string[pair] + 1]]
        for entry in own:
            held[entry.term] = pair
        row = result[pair]
        row[:], totals[:] = 0, 0
        for entry in others.rows[others.offsets[other[pair]] : others.offsets[other[pair] + 1]]:
            term, kind = entry.term, entry.kind
            weight = weights[term, 0] * entry.share**2
            totals[kind, 0] += weight
            if held[term] == pair:
                shared[term] = pair
                row[kind, _FOUND] += weight
                specific = entry.share * size[pair] / (weights[term, 1] + 1)
                row[kind, _SPECIFIC] += specific
                row[kind, _MOST_SPECIFIC] = max(row[kind, _MOST_SPECIFIC], specific)
            else:
                cost = weights[term, 2] * entry.share**2
                row[kind, _MISSING] += cost
                row[kind, _MOST_MISSING] = max(row[kind, _MOST_MISSING], cost)
        for entry in own:
            term, kind = entry.term, entry.kind
            totals[kind, 1] += weights[term, 0]
            if shared[term] == pair:
                row[kind, _COVERED] += weights[term, 0]
            else:
                row[kind, _EXTRA] += weights[term, 3]
                row[kind, _MOST_EXTRA] = max(row[kind, _MOST_EXTRA], weights[term, 3])
        for kind in range(KINDS):
            for side in (_FOUND, _COVERED):
                row[kind, side] = row[kind, side] / totals[kind, side] if totals[kind, side] else -1
    return result
