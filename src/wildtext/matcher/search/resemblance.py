"""Similarity of a string to each record's examples, and to their centroid, its profile."""

import numpy as np

from wildtext.common.kernels import kernel
from wildtext.matcher.compiled.arrays import Floats, Indices, Ragged, Rows

RESEMBLANCE = np.dtype(
    [
        ("profile_cosine", "f4"),
        ("profile_covers", "f4"),  # the share of the string's weight that some example has
        ("profile_usual", "f4"),  # the same, each term scaled by how many examples have it
        ("core_found", "f4"),  # of the terms that most examples have, the share in the string
        ("core_missing", "f4"),  # the highest weight among those that the string lacks
        ("example_cosine", "f4"),  # of the nearest example
        ("example_found", "f4"),  # the largest share of one example's weight in the string
        ("example_covers", "f4"),  # the largest share of the string's weight in one example
    ]
)


@kernel
def nearest_profiles(
    strings: Ragged, expansions: Ragged, postings: Ragged, weights: Floats, records: int, count: int
) -> Indices:
    """For each string, the `count` records whose profiles are most like it; -1 fills the rest."""
    nearest = np.full((len(strings.offsets) - 1, count), -1)
    present = np.zeros(len(weights), np.float32)
    totals, touched = np.zeros(records, np.float32), np.zeros(records, np.int32)
    for string in range(len(nearest)):
        terms = _mark_terms(strings, expansions, string, present)
        size = 0
        for term in terms:
            for posting in postings.rows[postings.offsets[term] : postings.offsets[term + 1]]:
                if totals[posting.record] == 0:
                    touched[size] = posting.record
                    size += 1
                totals[posting.record] += posting.value * weights[term] * present[term]
            present[term] = 0
        scores = np.zeros(count, np.float32)
        for record in touched[:size]:
            place = count
            while place > 0 and totals[record] > scores[place - 1]:
                place -= 1
                if place + 1 < count:
                    scores[place + 1] = scores[place]
                    nearest[string, place + 1] = nearest[string, place]
            if place < count:
                scores[place], nearest[string, place] = totals[record], record
            totals[record] = 0
    return nearest


@kernel
def resemblance(
    strings: Ragged,
    expansions: Ragged,
    candidates: Ragged,
    profiles: Ragged,
    examples: Ragged,
    weights: Floats,
) -> Rows:
    """A row for each of `candidates`, which lists record numbers by string."""
    found = np.zeros(len(candidates.rows), RESEMBLANCE)
    present = np.zeros(len(weights), np.float32)
    for string in range(len(strings.offsets) - 1):
        terms = _mark_terms(strings, expansions, string, present)
        total = squares = 1e-6
        for token in strings.rows[strings.offsets[string] : strings.offsets[string + 1]]:
            total += token.weight
            squares += token.weight**2
        for candidate in range(candidates.offsets[string], candidates.offsets[string + 1]):
            record, row = candidates.rows[candidate], found[candidate]
            core = 1e-6
            for entry in profiles.rows[profiles.offsets[record] : profiles.offsets[record + 1]]:
                weight = weights[entry.term]
                held = weight * present[entry.term]
                row.profile_cosine += entry.value * held / np.sqrt(squares)
                row.profile_covers += held / total
                row.profile_usual += held * entry.share / total
                if entry.share >= 0.5:
                    core += weight * entry.share
                    row.core_found += held * entry.share
                    row.core_missing = max(row.core_missing, (weight - held) * entry.share)
            row.core_found /= core

            size = own_squares = shared = shared_squares = 0.0
            for term in examples.rows[examples.offsets[record] : examples.offsets[record + 1]]:
                if term >= 0:
                    size += weights[term]
                    own_squares += weights[term] ** 2
                    shared += weights[term] * present[term]
                    shared_squares += weights[term] ** 2 * present[term]
                elif size > 0:
                    cosine = shared_squares / np.sqrt(own_squares * squares)
                    row.example_cosine = max(row.example_cosine, cosine)
                    row.example_found = max(row.example_found, shared / size)
                    row.example_covers = max(row.example_covers, shared / total)
                    size = own_squares = shared = shared_squares = 0.0
        for term in terms:
            present[term] = 0
    return found


@kernel
def _mark_terms(strings: Ragged, expansions: Ragged, string: int, present: Floats) -> list[int]:
    """List the string's terms, and set `present` to the strength of each."""
    terms = []
    for token in strings.rows[strings.offsets[string] : strings.offsets[string + 1]]:
        own = expansions.offsets[token.word]
        # Other expansions count for little where the word is known as it stands.
        doubt = 1.0 if expansions.rows[own].term < 0 else 0.5
        for number in range(own, expansions.offsets[token.word + 1]):
            term, similarity = expansions.rows[number].term, expansions.rows[number].similarity
            if term >= 0:
                if present[term] == 0:
                    terms.append(term)
                present[term] = max(present[term], similarity**2 * (doubt if number > own else 1))
    return terms
