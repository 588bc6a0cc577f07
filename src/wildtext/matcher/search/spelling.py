"""Compiled comparisons of written words with the vocabulary's sorted words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Indices, Ragged

LONGEST_WORD = 30


@kernel
def prefix_ranges(
    known: Ragged, words: Ragged, chosen: Indices, lengths: Indices
) -> tuple[Indices, Indices]:
    """For each word, the range of known words that share its first `lengths` letters."""
    starts, ends = np.empty_like(chosen), np.empty_like(chosen)
    for row, word in enumerate(chosen):
        starts[row] = _bisect(known, words, word, lengths[row], 0)
        ends[row] = _bisect(known, words, word, lengths[row], 1)
    return starts, ends


@step
def _bisect(known: Ragged, words: Ragged, word: int, length: int, past: int) -> int:
    low, high = 0, len(known.offsets) - 1
    while low < high:
        middle = (low + high) // 2
        order: Any = 0  # signed, unlike the letters
        for at in range(length):
            letter = known.offsets[middle] + at
            order = known.rows[letter] if letter < known.offsets[middle + 1] else 0
            order -= np.int64(words.rows[words.offsets[word] + at])
            if order:
                break
        if order < past:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def commonest(
    users: NDArray[np.int32], starts: Indices, ends: Indices, above: Indices, count: int
) -> Indices:
    """For each range of words, the `count` most frequent that exceed `above`, padded with -1."""
    best = np.full((len(starts), count), -1)
    for row in range(len(starts)):
        floor = above[row]
        for word in range(starts[row], ends[row]):
            if users[word] > floor:
                place = count - 1
                while place and (
                    best[row, place - 1] < 0 or users[best[row, place - 1]] < users[word]
                ):
                    best[row, place] = best[row, place - 1]
                    place -= 1
                best[row, place] = word
                if best[row, -1] >= 0:
                    floor = users[best[row, -1]]
    return best


@kernel
def edit_distances(words: Ragged, left: Indices, known: Ragged, right: Indices) -> Indices:
    """The optimal string alignment distance of each pair: a swap of neighbours is one edit."""
    distances = np.full(len(left), LONGEST_WORD)
    table = np.zeros((LONGEST_WORD + 1, LONGEST_WORD + 1), np.int64)
    for at in range(LONGEST_WORD + 1):
        table[at, 0] = table[0, at] = at
    for pair in range(len(left)):
        one = words.rows[words.offsets[left[pair]] : words.offsets[left[pair] + 1]]
        other = known.rows[known.offsets[right[pair]] : known.offsets[right[pair] + 1]]
        if max(len(one), len(other)) > LONGEST_WORD or abs(len(one) - len(other)) > 2:
            continue
        for i in range(len(one)):
            for j in range(len(other)):
                cost = min(table[i, j + 1], table[i + 1, j], table[i, j] - (one[i] == other[j]))
                if i and j and one[i] == other[j - 1] and one[i - 1] == other[j]:
                    cost = min(cost, table[i - 1, j - 1])
                table[i + 1, j + 1] = cost + 1
        distances[pair] = table[len(one), len(other)]
    return distances


@kernel
def is_contraction(words: Ragged, left: Indices, known: Ragged, right: Indices) -> Indices:
    """1 where the first word is the second with letters left out, else 0."""
    found = np.zeros(len(left), np.int64)
    for pair in range(len(left)):
        at, end = words.offsets[left[pair]], words.offsets[left[pair] + 1]
        for letter in range(known.offsets[right[pair]], known.offsets[right[pair] + 1]):
            at += at < end and words.rows[at] == known.rows[letter]
        found[pair] = at == end
    return found
