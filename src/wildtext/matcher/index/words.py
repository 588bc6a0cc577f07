"""Build the vocabulary: its words, their IDF weights, and the country where each is commonest."""

from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wildtext.matcher.compiled.arrays import Floats, Indices, Rows, groups_of, ranks
from wildtext.matcher.compiled.hashing import encode, hash_deletions, hash_table, hash_words
from wildtext.matcher.index.equivalents import build_equivalents
from wildtext.matcher.index.schema import Kind
from wildtext.matcher.index.sources import Sources
from wildtext.matcher.index.vocabulary import Vocabulary
from wildtext.matcher.text.lexicon import TERMS, Role, role_of, term_of

MOST_EXAMPLE_WORDS = 250_000  # bounds the index, however many examples there are

# A small registry's IDF is computed as if it were part of one this large, in which general words
# are common. The weights then have the scale that the reranker was fitted on.
_TYPICAL_RECORDS = 130_000
_TYPICAL_USERS = {Role.HEAD: 5000, Role.UNIT: 1500, Role.SUBJECT: 1000, Role.ADDRESS: 1000}
_LEGAL_FORM_WEIGHT = 0.5
_COMMON_ABOVE = 150  # records


def build_vocabulary(sources: Sources, countries: Rows) -> tuple[Vocabulary, Indices]:
    """The vocabulary, and the term of each token of `sources` (-1 for the rarest example words).

    `countries` has each record's.
    """
    words = _chosen_words(sources)
    numbers = {word: number for number, word in enumerate(words)}
    word_term = np.array([numbers[term_of(word)] for word in words], np.int32)
    token_word = np.array([numbers.get(word, -1) for word in sources.words], np.int64)
    token_word = token_word[sources.tokens.rows["word"]]
    token_term = np.where(token_word < 0, -1, word_term[token_word]).astype(np.int64)

    shape, token_record = (len(countries), len(words)), sources.token_record
    word_use, term_use = (_use(token_record, column, shape) for column in (token_word, token_term))
    users = np.maximum(word_use.sum(axis=0), [word in TERMS for word in words]).astype(np.int32)
    country, country_share = _home_countries(word_use, countries)
    roles = np.array([role_of(word) for word in words])
    is_general = (roles != Role.PROPER) & (word_term == np.arange(len(words)))

    letters = encode(words)
    spellable = np.array(
        [4 <= len(word) <= 30 and word.isalpha() and word.isascii() for word in words]
    )
    owners, hashes = hash_deletions(letters, np.flatnonzero(spellable), False)
    vocabulary = Vocabulary(
        letters,
        word_term,
        users,
        _weights(words, roles, term_use.sum(axis=0), len(countries)),
        np.zeros(len(words), np.float32),  # known once there are names
        country,
        country_share,
        np.flatnonzero(spellable & (is_general | (users > _COMMON_ABOVE))),
        hash_table(hash_words(words), np.arange(len(words))),
        hash_table(hashes, owners),
        build_equivalents(sources, token_word, token_term, numbers, country),
    )
    return vocabulary, token_term


def _chosen_words(sources: Sources) -> list[str]:
    written = sources.tokens.rows["word"]
    in_name = sources.kind[groups_of(sources.tokens.offsets)] != Kind.LEARNED
    named = np.bincount(written[in_name], minlength=len(sources.words)) > 0
    counts = np.bincount(written, minlength=len(sources.words))
    common = np.argsort(-counts * ~named, kind="stable")[:MOST_EXAMPLE_WORDS]
    words = {sources.words[number] for number in chain(np.flatnonzero(named), common)} | set(TERMS)
    return sorted(words | set(map(term_of, words)))


def _use(record: Indices, word: Indices, shape: tuple[int, int]) -> sparse.csr_array:
    """1 where a record uses a word."""
    known = word >= 0
    used = sparse.csr_array((np.ones(known.sum(), bool), (record[known], word[known])), shape)
    return used.astype(np.int32)


def _home_countries(use: sparse.csr_array, countries: Rows) -> tuple[NDArray[np.uint32], Floats]:
    distinct, which = np.unique(countries, return_inverse=True)
    cells = (countries != 0).astype(np.int32), (which, np.arange(len(which)))
    counts = (sparse.csr_array(cells, (len(distinct), len(which))) @ use).tocoo()
    most = ranks(counts.col, counts.data) == 0
    country, share = np.zeros(use.shape[1], np.uint32), np.zeros(use.shape[1], np.float32)
    country[counts.col[most]], share[counts.col[most]] = (
        distinct[counts.row[most]],
        counts.data[most],
    )
    return country, (share / (use.sum(axis=0) + 4)).astype(np.float32)


def _weights(words: list[str], roles: Rows, users: Rows, record_count: int) -> Floats:
    absent = max(0.0, 1 - record_count / _TYPICAL_RECORDS)
    typical = np.array([_TYPICAL_USERS.get(role, 0) for role in Role])[roles]
    weights = np.log(max(record_count, _TYPICAL_RECORDS) / (users + absent * typical + 2)) + 0.5
    # One character says less than a word, and an initial less than a name.
    weights *= [1.0 if len(word) > 1 or word.isdigit() else 0.6 for word in words]
    return np.where(roles == Role.COMPANY, _LEGAL_FORM_WEIGHT, weights).astype(np.float32)
