"""A batch of strings, tokenized and looked up in an index's vocabulary and gazetteer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from anyascii import anyascii

from wildtext.matcher.compiled.arrays import Indices, Ragged, Rows, records
from wildtext.matcher.compiled.hashing import encode, hash_joined, look_up_one
from wildtext.matcher.index.gazetteer import CITY, MANY_NAMES_ABOVE, find_places
from wildtext.matcher.index.schema import Index
from wildtext.matcher.index.vocabulary import Expansion, Vocabulary
from wildtext.matcher.search.expansions import expand_words
from wildtext.matcher.text.lexicon import Role
from wildtext.matcher.text.repair import repair
from wildtext.matcher.text.tokens import COMMA, Tokens, tokenize_repaired

QUERY_TOKEN = np.dtype(
    [
        ("word", "i4"),
        ("joined", "i4"),  # the term that this token spells together with the next, or -1
        ("spelling", "u4"),
        ("weight", "f4"),
        ("distinction", "f4"),
        ("position", "i4"),  # among the tokens that are not postcodes
        ("segment", "i4"),
        ("segment_weight", "f4"),  # of its words that are not an address
        ("country", "u4"),  # where the records that use its word mostly are
        ("country_share", "f4"),
        ("role", "u1"),
        ("loosest", "u1"),  # the least sure kind of expansion that it may have
        ("initial", "u1"),
        ("linked", "?"),
    ],
    align=True,
)
_UNKNOWN_WORD, _UNKNOWN_NUMBER = 10.0, 4.0  # weights


@dataclass(frozen=True)
class Queries:
    tokens: Tokens
    strings: Ragged  # rows of QUERY_TOKEN, in step with tokens.rows
    letters: Ragged  # by word
    expansions: Ragged  # by word
    places: Ragged  # by string
    lengths: Indices  # of each repaired string, before its address from other columns

    def __len__(self) -> int:
        return len(self.tokens.texts)


def read_queries(
    index: Index, strings: Sequence[str], addresses: Sequence[str] | None = None
) -> Queries:
    texts = list(map(repair, strings))
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    if addresses is not None:
        texts = list(map(_with_address, texts, addresses))
    tokens, vocabulary = tokenize_repaired(texts), index.vocabulary
    places = find_places(index.gazetteer, tokens)
    rows = tokens.rows

    letters = encode(tokens.words)
    expansions, known = expand_words(vocabulary, tokens.words, letters)
    known = known[rows["word"]]
    own = expansions.rows["term"][expansions.offsets[:-1]][rows["word"]]
    unknown = np.where(rows["role"] == Role.NUMBER, _UNKNOWN_NUMBER, _UNKNOWN_WORD)
    weight = np.where(own >= 0, vocabulary.weight[own], unknown)
    weight[(own < 0) & rows["unspaced"]] /= 2
    is_postcode = (rows["role"] == Role.NUMBER) & (rows["end"] - rows["start"] > 3)
    is_address = (rows["role"] == Role.NUMBER) | (rows["role"] == Role.PLACE)
    segment_weight = np.bincount(tokens.segments, weight * ~is_address)[tokens.segments]
    query_rows = records(
        QUERY_TOKEN,
        len(rows),
        joined=_joined_terms(vocabulary, tokens),
        weight=weight,
        distinction=vocabulary.distinction[own] * (own >= 0),
        position=np.cumsum(~is_postcode),
        segment=tokens.segments,
        segment_weight=segment_weight,
        country=vocabulary.country[known],
        country_share=vocabulary.country_share[known] * (known >= 0),
        loosest=_loosest_expansions(places.rows, segment_weight == 0),
        **{field: rows[field] for field in ("word", "spelling", "role", "initial", "linked")},
    )
    return Queries(tokens, Ragged(tokens.offsets, query_rows), letters, expansions, places, lengths)


def _with_address(text: str, address: str) -> str:
    """Append the address in the string's case, so that an all-capitals string stays one."""
    if not address:
        return text
    address = repair(address)
    address = address.upper() if text.isupper() else address.lower() if text.islower() else address
    return f"{text}, {address}"


def _joined_terms(vocabulary: Vocabulary, tokens: Tokens) -> Indices:
    # Two Chinese or Korean characters may spell a place that is indexed only in Latin letters.
    spelt = encode([word if word.isascii() else anyascii(word).lower() for word in tokens.words])
    rows, word = tokens.rows, tokens.rows["word"].astype(np.int64)
    joined = look_up_one(vocabulary.numbers, hash_joined(spelt, word, np.roll(word, -1)))
    apart = (rows["gap"] >= COMMA) | rows["linked"] | (rows["role"] == Role.NUMBER)
    return np.where((joined < 0) | np.roll(apart, -1), -1, vocabulary.term[joined])


def _loosest_expansions(named: Rows, in_address: Rows) -> Rows:
    """Limit expansion: a large city's name is never a typo, and a state's code in an address
    abbreviates nothing else."""
    loosest = np.where(in_address, Expansion.SYNONYM, Expansion.KIN)
    is_large = (named["place"]["kind"] == CITY) & (named["place"]["size"] >= MANY_NAMES_ABOVE)
    cities = named["first"][is_large & (named["first"] == named["last"])]
    loosest[cities] = np.minimum(loosest[cities], Expansion.ABBREVIATION)
    return loosest
