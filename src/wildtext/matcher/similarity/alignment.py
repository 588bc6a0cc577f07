"""Align two strings word by word, allowing for typos, abbreviations, joined words and acronyms."""

import numpy as np

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Floats, Indices, Rows
from wildtext.matcher.similarity.terms import Strings

ALIGNMENT = (
    "found",  # the share of the words' weight
    "lost_words",  # the summed cost of the words that were not found
    "most_lost_word",
    "lost_numbers",
    "most_lost_number",
    "first_found",  # how well the first word was found
    "last_found",
    "first_place",  # the position of the first word that was found
    "lost_inside",  # the cost of lost words that stand between found ones
    "lost_after",  # the highest cost of a lost word straight after a found one
    "longest_run",  # the length of the longest common substring
    "longest_code",  # the same, among substrings with both a digit and a letter
)
_MEASURES = len(ALIGNMENT)
_FOUND_ABOVE = 0.7
_MOST_WORDS = 64
_LONGEST = 200  # letters of a string that are searched; alignment takes their square


@kernel
def align(
    sought: Strings,
    one: Indices,
    searched: Strings,
    other: Indices,
    weight: Floats,
    cost: Floats,
) -> Floats:
    """ALIGNMENT for each pair: how far the words of `one` are found in `other`."""
    result = np.full((len(one), _MEASURES), -1, np.float32)
    for pair in range(len(one)):
        if min(one[pair], other[pair]) < 0:
            continue
        (letters, words), (their_letters, their_words) = (
            _spelling(sought, one[pair]),
            _spelling(searched, other[pair]),
        )
        if not len(words):
            continue
        row = result[pair]
        row[:] = 0
        runs = _common_runs(letters[:_LONGEST], their_letters[:_LONGEST], row[-2:])
        total, pending, previous, row[7] = 1e-9, 0.0, 0.0, -1
        for place, word in enumerate(words):
            credit = _credit(letters, words, place, their_letters, their_words, runs)
            lost = (1 - credit) * cost[word.term]
            column = 3 if letters[word.start] < 97 else 1
            total += weight[word.term]
            row[0] += credit * weight[word.term]
            row[column] += lost
            row[column + 1] = max(row[column + 1], lost)
            row[5], row[6] = credit if place == 0 else row[5], credit
            if credit > _FOUND_ABOVE:
                row[7] = place if row[7] < 0 else row[7]
                row[8], pending = row[8] + pending, 0.0
            elif row[7] >= 0:
                pending += lost
                row[9] = max(row[9], lost * previous)
            previous = credit
        row[0] /= total
    return result


@kernel
def _spelling(strings: Strings, number: int) -> tuple[Rows, Rows]:
    letters, words = strings.letters, strings.words
    return (
        letters.rows[letters.offsets[number] : letters.offsets[number + 1]],
        words.rows[words.offsets[number] : words.offsets[number + 1]][:_MOST_WORDS],
    )


@kernel
def _common_runs(letters: Rows, others: Rows, longest: Floats) -> Rows:
    """For each letter, the longest run that ends there and that the other string has too."""
    runs, ending = np.zeros(len(letters), np.int32), np.zeros(len(others) + 1, np.int32)
    digit = letter = -_LONGEST
    for at in range(len(letters)):
        for other in range(len(others) - 1, -1, -1):
            ending[other + 1] = (ending[other] + 1) * (letters[at] == others[other])
            runs[at] = max(runs[at], ending[other + 1])
        digit, letter = (at, letter) if letters[at] < 97 else (digit, at)
        longest[0] = max(longest[0], runs[at])
        if at - min(digit, letter) < runs[at]:
            longest[1] = max(longest[1], runs[at])
    return runs


@step
def _credit(
    letters: Rows, words: Rows, place: int, their_letters: Rows, their_words: Rows, runs: Rows
) -> float:
    """How surely the other string holds one word, from 0 to 1."""
    start, end = words[place].start, words[place].end
    word, best = letters[start:end], 0.0
    for their in their_words:
        best = max(best, _similarity(word, their_letters[their.start : their.end]))
        if best == 1:
            return best
    if word[0] < 97:
        return best
    # The other string may join the word to a neighbour.
    for last in range(end - 1, min(end + 3, len(runs))):
        if runs[last] >= max(last - start + 1, 4):
            best = max(best, 0.9)
    if _spells(word, their_letters, their_words) >= 0:
        best = max(best, 0.9 if len(word) > 2 else 0.6)
    for their in their_words:
        acronym = their_letters[their.start : their.end]
        if len(acronym) > 2 and 0 <= place - _spells(acronym, letters, words) <= len(acronym):
            best = max(best, 0.8)
    return best


@step
def _similarity(word: Rows, other: Rows) -> float:
    short, long = (word, other) if len(word) <= len(other) else (other, word)
    prefix = suffix = 0
    while prefix < len(short) and short[prefix] == long[prefix]:
        prefix += 1
    if prefix == len(long):
        return 1.0
    if word[0] < 97 or other[0] < 97:  # numbers must match exactly
        return 0.3 if prefix == len(short) > 1 else 0.0
    if prefix == len(short):
        return min(0.2 * prefix + 0.1, 0.85)
    while prefix + suffix < len(short) and short[-1 - suffix] == long[-1 - suffix]:
        suffix += 1
    changed = len(long) - prefix - suffix
    if changed <= 2 and len(long) >= 3 + 2 * changed:
        return 0.9 - 0.1 * changed
    kept = 0
    for letter in long:  # a contraction, such as "intl"
        kept += kept < len(short) and letter == short[kept]
    return 0.65 if prefix and kept == len(short) > 2 else 0.0


@step
def _spells(acronym: Rows, letters: Rows, words: Rows) -> int:
    """The first word of a run whose initials spell the acronym; short words may be skipped."""
    for first in range(len(words) - 1 if 2 <= len(acronym) <= 7 else 0):
        spelt = 0
        for word in words[first:]:
            if letters[word.start] == acronym[spelt]:
                spelt += 1
                if spelt == len(acronym):
                    return first
            elif spelt == 0 or word.end - word.start > 3:
                break
    return -_LONGEST
