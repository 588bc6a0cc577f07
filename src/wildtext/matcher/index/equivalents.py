"""The words that stand for others by convention, and not by their spelling."""

from collections.abc import Iterator
from zlib import crc32

import numpy as np

from wildtext.matcher.compiled.arrays import Indices, Ragged, Rows, groups_of
from wildtext.matcher.compiled.hashing import hash_table, hash_words
from wildtext.matcher.index.schema import Kind
from wildtext.matcher.index.sources import Sources
from wildtext.matcher.index.synonyms import learn_synonyms
from wildtext.matcher.index.vocabulary import Expansion, plain_spelling
from wildtext.matcher.index.world import names_of_one_place, region_codes
from wildtext.matcher.text import arabic, lexicon
from wildtext.matcher.text.tokens import COMMA, tokenize

Equivalent = tuple[str, int, Expansion]  # as written, the known word that it stands for, and how


def build_equivalents(
    sources: Sources,
    token_word: Indices,
    token_term: Indices,
    numbers: dict[str, int],
    countries: Rows,
) -> Ragged:
    """`numbers` maps each known word to its number, and `countries` has each one's country."""
    words = list(numbers)
    synonyms = learn_synonyms(sources, token_term, len(words))
    entries = {
        *((words[term], other, Expansion.SYNONYM) for term, other in synonyms),
        *_parts(sources, token_word, words),
        *_from_lexicon(numbers),
        *_other_place_names(numbers, countries),
        *_in_arabic_script(numbers, countries),
        *_cyrillic_initials(sources, numbers),
        *(
            (plain, number, Expansion.VARIANT)
            for word, number in numbers.items()
            if (plain := plain_spelling(word)) != word
        ),
    }
    written, known, expansion = zip(*sorted(entries), strict=True)
    return hash_table(hash_words(written), np.array(known) * len(Expansion) + expansion)


def _parts(sources: Sources, token_word: Indices, words: list[str]) -> Iterator[Equivalent]:
    """Neighbouring words of a name, under their joined spelling: "Jiaotong" for "Jiao Tong"."""
    rows = sources.tokens.rows
    usable = (sources.kind[groups_of(sources.tokens.offsets)] <= Kind.ACRONYM) & ~rows["unspaced"]
    seconds = np.flatnonzero(usable & (rows["gap"] < COMMA) & ~rows["linked"])
    seconds = seconds[usable[seconds - 1]]
    runs: set[tuple[int, ...]] = set(
        zip(token_word[seconds - 1].tolist(), token_word[seconds].tolist(), strict=True)
    )
    # "GlaxoSmithKline" is three tokens that start at the same character.
    thirds = seconds[(seconds > 1) & (rows["start"][seconds] == rows["start"][seconds - 2])]
    for third in thirds[rows["gap"][thirds - 1] < COMMA]:
        runs.add(tuple(token_word[third - 2 : third + 1].tolist()))
    for run in runs:
        joined = "".join([words[word] for word in run])
        if len(joined) > 3 and joined not in lexicon.TERMS:
            yield from ((joined, word, Expansion.PART) for word in run)


def _from_lexicon(numbers: dict[str, int]) -> Iterator[Equivalent]:
    tables = (
        (lexicon.ABBREVIATIONS, Expansion.ABBREVIATION),
        (region_codes(), Expansion.ABBREVIATION),
        (lexicon.INITIALISMS, Expansion.PART),
        (lexicon.SYNONYMS, Expansion.SYNONYM),
        (lexicon.KIN, Expansion.KIN),
    )
    for table, expansion in tables:
        for written, meanings in table.items():
            yield from ((written, numbers[each], expansion) for each in meanings if each in numbers)


def _other_place_names(numbers: dict[str, int], countries: Rows) -> Iterator[Equivalent]:
    """ "Bengaluru" for "Bangalore" and "Finnish" for "Finland", where its records use that word."""
    for country, names in names_of_one_place():
        for name in names:
            if name in numbers and countries[numbers[name]] == country:
                yield from ((other, numbers[name], Expansion.SYNONYM) for other in names - {name})


def _in_arabic_script(numbers: dict[str, int], countries: Rows) -> Iterator[Equivalent]:
    """The spellings of each proper name whose records are where that script is written."""
    homes = [crc32(country.encode()) for country in lexicon.SCRIPT_COUNTRIES["arabic"].split()]
    words = list(numbers)
    for number in np.flatnonzero(np.isin(countries, homes)).tolist():
        word = words[number]
        if word.isascii() and word.islower() and lexicon.role_of(word) == lexicon.Role.PROPER:
            for spelt in arabic.spellings(word):
                if spelt not in lexicon.TERMS:
                    yield spelt, number, Expansion.SYNONYM


def _cyrillic_initials(sources: Sources, numbers: dict[str, int]) -> Iterator[Equivalent]:
    """An academy's initials stand for its name inside the names of its institutes."""
    for initials, name in sources.initialisms:
        words = tokenize([name]).words
        yield from (
            (lexicon.fold(initials), numbers[word], Expansion.PART)
            for word in words
            if word in numbers and word not in lexicon.LINKING
        )
