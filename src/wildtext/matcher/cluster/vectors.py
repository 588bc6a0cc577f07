"""Strings as sparse vectors of several kinds, ready to be compared in pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from zlib import crc32

import numpy as np
from scipy import sparse

from wildtext.matcher.cluster.cores import core_spans
from wildtext.matcher.compiled.arrays import Floats, Indices, Rows, groups_of, ranges, ranks
from wildtext.matcher.index.gazetteer import CITY, COUNTRY, PLACE
from wildtext.matcher.index.schema import Index
from wildtext.matcher.rerank.ranking import rank
from wildtext.matcher.rerank.reranker import Reranker
from wildtext.matcher.search.batches import in_parallel
from wildtext.matcher.search.queries import Queries
from wildtext.matcher.text.lexicon import Role, term_of

_COLUMNS = 1 << 22  # words are hashed, since those that matter here are often new to the index


@dataclass(frozen=True)
class StringVectors:
    by_kind: dict[str, sparse.csr_array]  # each has a row for each string
    cores: list[str]
    cities: Rows  # of PLACE: the likeliest city of each string
    sureness: Floats  # of its best candidate


def vectorize(index: Index, reranker: Reranker, strings: Sequence[str]) -> StringVectors:
    parts = in_parallel(partial(_vectorize_batch, index, reranker), strings)
    return StringVectors(
        {kind: sparse.vstack([part.by_kind[kind] for part in parts]) for kind in parts[0].by_kind},
        [core for part in parts for core in part.cores],
        np.concatenate([part.cities for part in parts]),
        np.concatenate([part.sureness for part in parts]),
    )


def _vectorize_batch(index: Index, reranker: Reranker, strings: list[str]) -> StringVectors:
    ranking = rank(index, reranker, strings)
    queries, candidates = ranking.queries, ranking.candidates
    tokens, role = queries.tokens, queries.tokens.rows["role"]
    first, last = core_spans(tokens)
    has_core = np.flatnonzero(first >= 0)
    in_core = np.zeros(len(role), bool)
    in_core[ranges(first[has_core], (last - first + 1)[has_core])] = True
    terms = [term_of(word) for word in tokens.words]
    term = _hashes(terms)[tokens.rows["word"]]

    def words(chosen: Rows) -> sparse.csr_array:
        weight = queries.strings.rows["weight"][chosen]
        return _vectors(tokens.rows["string"][chosen], term[chosen], weight, len(strings))

    specific = np.isin(role, (Role.PROPER, Role.PLACE))
    places = queries.places.rows["place"]
    is_country = (places["kind"] == COUNTRY) & ~places["is_code"]
    vectors = {
        "words": words(np.ones(len(role), bool)),
        "proper": words(role == Role.PROPER),
        "places": words(role == Role.PLACE),
        "numbers": words(role == Role.NUMBER),
        "core": words(in_core),
        "core_specific": words(in_core & specific),
        "core_heads": words(in_core & (role == Role.HEAD)),
        "core_subjects": words(in_core & (role == Role.SUBJECT)),
        "core_letters": _trigrams(queries, terms, in_core & specific),
        "acronyms": _acronyms(queries, term, first, last),
        "countries": _vectors(
            groups_of(queries.places.offsets)[is_country],
            places["country"][is_country],
            np.ones(is_country.sum()),
            len(strings),
        ),
        "records": _vectors(candidates.string, candidates.record, ranking.confidence, len(strings)),
    }
    cores = dict(
        zip(has_core.tolist(), tokens.quotes(first[has_core], last[has_core]), strict=True)
    )
    return StringVectors(
        vectors,
        [cores.get(string, "") for string in range(len(strings))],
        _cities(queries),
        np.append(ranking.confidence, np.float32(0))[ranking.best()],
    )


def _hashes(words: Sequence[str]) -> Indices:
    return np.array([crc32(word.encode()) for word in words], np.int64)


def _vectors(string: Rows, key: Rows, weight: Rows, size: int) -> sparse.csr_array:
    """A key that a string repeats counts once."""
    cells, firsts = np.unique(
        string.astype(np.int64) * _COLUMNS + key % _COLUMNS, return_index=True
    )
    return sparse.csr_array(
        (weight[firsts].astype(np.float32), np.divmod(cells, _COLUMNS)), (size, _COLUMNS)
    )


def _trigrams(queries: Queries, terms: list[str], chosen: Rows) -> sparse.csr_array:
    rows = queries.tokens.rows[chosen]
    grams = [
        [f" {terms[word]} "[at : at + 3] for at in range(len(terms[word]))] for word in rows["word"]
    ]
    string = np.repeat(rows["string"], [len(own) for own in grams])
    keys = _hashes([gram for own in grams for gram in own])
    return _vectors(string, keys, np.ones(len(keys)), len(queries))


def _acronyms(queries: Queries, term: Indices, first: Indices, last: Indices) -> sparse.csr_array:
    """The initials of the core, and every proper word, which may be another string's initials."""
    rows, words = queries.tokens.rows, queries.tokens.words
    long_cores = np.flatnonzero(last - first >= 2)
    initials = [
        "".join(words[word][0] for word in rows["word"][first[string] : last[string] + 1])
        for string in long_cores
    ]
    written = (rows["role"] == Role.PROPER) & (
        rows["upper"] | queries.tokens.caseless[rows["string"]]
    )
    string = np.concatenate([long_cores, rows["string"][written]])
    keys = np.concatenate([_hashes(initials), term[written]])
    return _vectors(string, keys, np.ones(len(keys)), len(queries))


def _cities(queries: Queries) -> Rows:
    named, string = queries.places.rows, groups_of(queries.places.offsets)
    places = named["place"]
    in_country = string * (1 << 32) + places["country"]
    backed = np.isin(in_country, in_country[places["kind"] != CITY])
    is_city = np.flatnonzero(places["kind"] == CITY)
    merit = (places["size"] + 8 * backed + 4 * named["alone"])[is_city]
    best = is_city[ranks(string[is_city], merit) == 0]
    cities = np.zeros(len(queries), PLACE)
    cities[string[best]] = places[best]
    return cities
