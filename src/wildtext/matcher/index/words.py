"""Build the vocabulary: weights of terms, and the keys that lead from one spelling to another."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wildtext.matcher.compiled.arrays import Floats, Indices, groups_of
from wildtext.matcher.index.schema import Kind
from wildtext.matcher.index.sources import Sources
from wildtext.matcher.index.synonyms import learn_synonyms
from wildtext.matcher.index.vocabulary import (
    Vocabulary,
    WordTables,
    deletions,
    hash_keys,
    parts_key,
    synonym_key,
)
from wildtext.matcher.text.lexicon import TERMS, Role, role_of, term_of
from wildtext.matcher.text.tokens import COMMA

MOST_EXAMPLE_WORDS = 250_000  # keeps loading quick, however many examples there are

# A small registry is weighed as if it were part of one this large, in which general words are
# common, so that the chooser's thresholds hold for it too.
_TYPICAL_RECORDS = 130_000
_TYPICAL_USERS = {Role.HEAD: 5000, Role.UNIT: 1500, Role.SUBJECT: 1000, Role.ADDRESS: 1000}
_LEGAL_FORM_WEIGHT = 0.5


def build_vocabulary(sources: Sources, record_count: int) -> tuple[Vocabulary, Indices]:
    """The vocabulary, and the term of each token of `sources` (-1 for the rarest example words)."""
    words = _chosen_words(sources)
    numbers = {word: number for number, word in enumerate(words)}
    word_term = np.array([numbers[term_of(word)] for word in words], np.int32)
    token_word = np.array([numbers.get(word, -1) for word in sources.words], np.int64)
    token_word = token_word[sources.tokens.rows["word"]]
    token_term = np.where(token_word < 0, -1, word_term[token_word]).astype(np.int64)

    token_record = sources.token_record
    word_users, term_users = (
        _users(token_record, column, len(words)) for column in (token_word, token_term)
    )
    synonyms = learn_synonyms(sources, token_term, len(words))
    entries = chain(
        ((synonym_key(words[term]), other) for term, other in synonyms),
        _part_entries(sources, token_word, words),
        (
            (key, number)
            for number, word in enumerate(words)
            if 4 <= len(word) <= 30 and word.isalpha() and word.isascii()
            for key in deletions(word)
        ),
    )
    keys, targets = zip(*entries, strict=True)
    hashes = hash_keys(keys)
    order = np.lexsort((targets, hashes))
    tables = WordTables(
        word_term,
        np.maximum(word_users, [word in TERMS for word in words]).astype(np.int32),
        _weights(words, term_users, record_count),
        hashes[order],
        np.array(targets, np.int32)[order],
    )
    return Vocabulary(words, tables), token_term


def _chosen_words(sources: Sources) -> list[str]:
    written = sources.tokens.rows["word"]
    in_name = sources.kind[groups_of(sources.tokens.offsets)] != Kind.LEARNED
    named = np.bincount(written[in_name], minlength=len(sources.words)) > 0
    counts = np.bincount(written, minlength=len(sources.words))
    common = np.argsort(-counts * ~named, kind="stable")[:MOST_EXAMPLE_WORDS]
    words = {sources.words[number] for number in chain(np.flatnonzero(named), common)} | set(TERMS)
    return sorted(words | set(map(term_of, words)))


def _users(record: Indices, word: Indices, size: int) -> NDArray[np.int32]:
    """How many records use each word."""
    known = word >= 0
    shape = (record.max(initial=0) + 1, size)
    used = sparse.csr_array((np.ones(known.sum(), bool), (record[known], word[known])), shape)
    return np.bincount(used.indices, minlength=size).astype(np.int32)


def _weights(words: list[str], users: NDArray[np.int32], record_count: int) -> Floats:
    roles = np.array([role_of(word) for word in words])
    absent = max(0.0, 1 - record_count / _TYPICAL_RECORDS)
    typical = np.array([_TYPICAL_USERS.get(role, 0) for role in Role])[roles]
    weights = np.log(max(record_count, _TYPICAL_RECORDS) / (users + absent * typical + 2)) + 0.5
    # One character says less than a word, and an initial less than a name.
    weights *= [1.0 if len(word) > 1 or word.isdigit() else 0.6 for word in words]
    return np.where(roles == Role.COMPANY, _LEGAL_FORM_WEIGHT, weights).astype(np.float32)


def _part_entries(
    sources: Sources, token_word: Indices, words: list[str]
) -> Iterator[tuple[str, int]]:
    """Neighbouring words of a name, under their joined spelling: "Jiaotong" for "Jiao Tong"."""
    rows = sources.tokens.rows
    usable = (sources.kind[groups_of(sources.tokens.offsets)] <= Kind.ALIAS) & ~rows["unspaced"]
    seconds = np.flatnonzero(usable & (rows["gap"] < COMMA) & ~rows["linked"])
    seconds = seconds[usable[seconds - 1]]
    runs = set(zip(token_word[seconds - 1].tolist(), token_word[seconds].tolist(), strict=True))
    for run in runs:
        key = parts_key("".join(words[word] for word in run))
        yield from ((key, word) for word in run)
    # "GlaxoSmithKline" is three tokens that start at the same character.
    thirds = seconds[(seconds > 1) & (rows["start"][seconds] == rows["start"][seconds - 2])]
    for third in thirds[rows["gap"][thirds - 1] < COMMA]:
        triple = token_word[third - 2 : third + 1]
        yield from ((parts_key("".join(words[word] for word in triple)), word) for word in triple)
