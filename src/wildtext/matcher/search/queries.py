"""A batch of strings, read against an index's vocabulary and gazetteer."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from anyascii import anyascii

from wildtext.matcher.compiled.arrays import Ragged, offsets_of, records
from wildtext.matcher.index.gazetteer import find_places
from wildtext.matcher.index.schema import Index
from wildtext.matcher.text.lexicon import Role
from wildtext.matcher.text.tokens import COMMA, Tokens, tokenize

READING = np.dtype([("term", "i4"), ("similarity", "f4")])
QUERY_TOKEN = np.dtype(
    [
        ("word", "i4"),
        ("joined", "i4"),  # the term that this token spells together with the next, or -1
        ("spelling", "u4"),
        ("weight", "f4"),
        ("segment", "i4"),
        ("segment_weight", "f4"),  # of its words that are not an address
        ("role", "u1"),
        ("linked", "?"),
    ],
    align=True,
)
_UNKNOWN_WORD, _UNKNOWN_NUMBER = 10.0, 4.0  # weights


@dataclass(frozen=True)
class Queries:
    tokens: Tokens
    strings: Ragged  # rows of QUERY_TOKEN, in step with tokens.rows
    readings: Ragged  # by word
    places: Ragged  # by string

    def __len__(self) -> int:
        return len(self.tokens.texts)


def read_queries(index: Index, strings: Sequence[str]) -> Queries:
    tokens, vocabulary = tokenize(strings), index.vocabulary
    places = find_places(index.gazetteer, tokens)
    rows = tokens.rows

    by_word = list(map(vocabulary.readings, tokens.words))
    flat = np.fromiter(chain.from_iterable(by_word), READING)
    readings = Ragged(offsets_of(list(map(len, by_word))), flat)
    own = flat["term"][readings.offsets[:-1]][rows["word"]]
    unknown = np.where(rows["role"] == Role.NUMBER, _UNKNOWN_NUMBER, _UNKNOWN_WORD)
    weight = np.where(own >= 0, vocabulary.tables.weight[own], unknown)
    weight[(own < 0) & rows["unspaced"]] /= 2

    # Two Chinese or Korean characters may spell a place that is indexed only in Latin letters.
    spelt = [word if word.isascii() else anyascii(word).lower() for word in tokens.words]
    words = [spelt[word] for word in rows["word"].tolist()]
    joined = np.full(len(rows), -1)
    joined[:-1] = [vocabulary.numbers.get(left + right, -1) for left, right in pairwise(words)]
    apart = (rows["gap"] >= COMMA) | rows["linked"] | (rows["role"] == Role.NUMBER)
    joined = np.where((joined < 0) | np.roll(apart, -1), -1, vocabulary.tables.term[joined])

    is_address = (rows["role"] == Role.NUMBER) | (rows["role"] == Role.PLACE)
    query_rows = records(
        QUERY_TOKEN,
        len(rows),
        joined=joined,
        weight=weight,
        segment=tokens.segments,
        segment_weight=np.bincount(tokens.segments, weight * ~is_address)[tokens.segments],
        **{field: rows[field] for field in ("word", "spelling", "role", "linked")},
    )
    return Queries(tokens, Ragged(tokens.offsets, query_rows), readings, places)
