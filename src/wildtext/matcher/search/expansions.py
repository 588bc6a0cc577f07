"""Query expansion: the terms that each written word may stand for."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from wildtext.matcher.compiled.arrays import Indices, Ragged, ragged, ranges, ranks, records
from wildtext.matcher.compiled.hashing import (
    hash_deletions,
    hash_words,
    look_up,
    look_up_one,
)
from wildtext.matcher.index.vocabulary import SIMILARITY, Expansion, Vocabulary, plain_spelling
from wildtext.matcher.search import spelling
from wildtext.matcher.text.lexicon import TERMS, term_of

EXPANSION = np.dtype([("term", "i4"), ("similarity", "f4"), ("kind", "u1")], align=True)

_MOST_EXPANSIONS = 8  # of each kind
_FEW_VOWELS = re.compile("[a-z][^aeiou]*[aeiou]?[^aeiou]{2,}")

Guesses = tuple[Indices, Indices, Indices | int]  # written words, known words, kinds of expansion


def expand_words(
    vocabulary: Vocabulary, words: list[str], letters: Ragged
) -> tuple[Ragged, Indices]:
    """For each word a list of EXPANSION, and its number in the vocabulary or -1.

    The first expansion is its own term, which is -1 if unknown.
    """
    terms, plain, *traits = zip(*map(_traits, [*words, ""]), strict=True)
    is_latin, is_general, is_clipped = (np.array(trait[:-1], bool) for trait in traits)
    length = np.diff(letters.offsets)
    hashes = hash_words([*words, *terms[:-1], *plain[:-1]]).reshape(3, -1)
    number, own, variant = look_up_one(vocabulary.numbers, hashes.ravel()).reshape(3, -1)
    frequency = np.where(number < 0, 0, vocabulary.users[number]).astype(np.int64)

    position, value = look_up(vocabulary.equivalents, hashes[:2].ravel())
    is_open = is_latin & ~is_general & (length <= spelling.LONGEST_WORD)
    may_be_cut = is_latin & (length > 2) & (is_open | (length <= 4))
    may_be_misspelt = is_open & (length > 3 + (frequency > 0))
    guesses: list[Guesses] = [
        (np.arange(len(words)), own, Expansion.OWN),
        (np.flatnonzero(variant >= 0), variant[variant >= 0], Expansion.VARIANT),
        (position % max(len(words), 1), *np.divmod(value, len(Expansion))),
        *_completions(vocabulary, letters, np.flatnonzero(may_be_cut), frequency),
        _contractions(vocabulary, letters, np.flatnonzero(is_open & is_clipped & (frequency < 3))),
        _respellings(vocabulary, letters, np.flatnonzero(may_be_misspelt), frequency),
    ]
    word, known, kind = (
        np.concatenate([np.broadcast_to(each[part], len(each[0])) for each in guesses])
        for part in range(3)
    )
    term = np.where(known < 0, -1, vocabulary.term[known])
    # Where a word expands to one term in several ways, keep the most reliable.
    surest = np.flatnonzero(ranks(word * (len(vocabulary.term) + 1) + term, -kind) == 0)
    rows = records(
        EXPANSION,
        len(surest),
        term=term[surest],
        similarity=SIMILARITY[kind[surest]],
        kind=kind[surest],
    )
    return ragged(word[surest], rows, len(words)), number


@lru_cache(maxsize=1 << 17)
def _traits(word: str) -> tuple[str, str, bool, bool, bool]:
    is_latin = word.isascii() and word.isalpha()
    is_clipped = 3 <= len(word) <= 7 and _FEW_VOWELS.fullmatch(word) is not None
    return term_of(word), plain_spelling(word), is_latin, word in TERMS, is_clipped


def _completions(
    vocabulary: Vocabulary, letters: Ragged, chosen: Indices, frequency: Indices
) -> Iterator[Guesses]:
    """Commoner words that each one abbreviates, and words with the same stem."""

    def beginning(words: Indices, lengths: Indices, above: Indices) -> tuple[Indices, ...]:
        starts, ends = spelling.prefix_ranges(vocabulary.letters, letters, words, lengths)
        best = spelling.commonest(vocabulary.users, starts, ends, above, _MOST_EXPANSIONS)
        row, known = np.nonzero(best >= 0)[0], best[best >= 0]
        offsets = vocabulary.letters.offsets
        return words[row], known, offsets[known + 1] - offsets[known] - lengths[row]

    length = np.diff(letters.offsets)[chosen]
    word, known, added = beginning(chosen, length, frequency[chosen] * np.where(length > 4, 3, 1))
    yield word, known, np.where(added > 1, Expansion.ABBREVIATION, Expansion.COGNATE)
    chosen, length = chosen[length >= 6], length[length >= 6]
    word, known, added = beginning(chosen, np.maximum(5, length - 3), np.zeros_like(chosen))
    yield word[added <= 4], known[added <= 4], Expansion.COGNATE


def _contractions(vocabulary: Vocabulary, letters: Ragged, chosen: Indices) -> Guesses:
    initial = spelling.prefix_ranges(vocabulary.letters, letters, chosen, np.ones_like(chosen))
    starts, ends = vocabulary.common.searchsorted(initial)
    word, known = chosen.repeat(ends - starts), vocabulary.common[ranges(starts, ends - starts)]
    fits = np.flatnonzero(spelling.is_contraction(letters, word, vocabulary.letters, known))
    fits = fits[ranks(word[fits], vocabulary.users[known[fits]]) < 3]
    return word[fits], known[fits], Expansion.MISSPELLING


def _respellings(
    vocabulary: Vocabulary, letters: Ragged, chosen: Indices, frequency: Indices
) -> Guesses:
    """Words an edit or two away. A rare word near a common one is probably its misspelling."""
    is_long = np.diff(letters.offsets) >= 8

    def by_deletion(words: Indices, twice: bool) -> tuple[Indices, Indices]:
        owners, hashes = hash_deletions(letters, words, twice)
        position, known = look_up(vocabulary.deletions, hashes)
        return owners[position], known

    def within_reach(word: Indices, known: Indices) -> Indices:
        pairs = np.unique(word * len(vocabulary.term) + known)
        word, known = np.divmod(pairs, len(vocabulary.term))
        distance = spelling.edit_distances(letters, word, vocabulary.letters, known)
        return np.array([word, known])[:, (distance > 0) & (distance <= 1 + is_long[word])]

    near = within_reach(*by_deletion(chosen, False))
    lost = np.setdiff1d(chosen[is_long[chosen] & (frequency[chosen] == 0)], near[0], True)
    starts, ends = spelling.prefix_ranges(vocabulary.letters, letters, lost, np.full_like(lost, 5))
    alike = lost.repeat(ends - starts), ranges(starts, ends - starts)
    word, known = np.hstack([near, within_reach(*np.hstack([by_deletion(lost, True), alike]))])
    best = ranks(word, vocabulary.users[known]) < _MOST_EXPANSIONS
    word, known = word[best], known[best]
    is_commoner = vocabulary.users[known] > 3 * frequency[word]
    return word, known, np.where(is_commoner, Expansion.MISSPELLING, Expansion.COGNATE)
