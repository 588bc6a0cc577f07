"""Words as bytes and as hashes, and a hash table that memory-maps."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Indices, Ragged, offsets_of, ragged, records

Hashes = NDArray[np.uint64]

_ENTRY = np.dtype([("check", "u4"), ("value", "i4")])
_EMPTY, _PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)  # FNV-1a
_HALF = np.uint64(32)


def encode(words: Sequence[str]) -> Ragged:
    """Each word's bytes in UTF-8, which sort as the words do."""
    encoded = [word.encode("utf-8", "replace") for word in words]
    offsets = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    return Ragged(offsets, np.frombuffer(bytearray().join(encoded), np.uint8))


def hash_words(words: Sequence[str]) -> Hashes:
    return hash_joined(encode([*words, ""]), np.arange(len(words)), np.full(len(words), len(words)))


@kernel
def hash_joined(words: Ragged, left: Indices, right: Indices) -> Hashes:
    """The hash of each pair of words, written as one."""
    hashes = np.empty(len(left), np.uint64)
    for pair in range(len(left)):
        start = _extend(_EMPTY, words, left[pair], -1, -1)
        hashes[pair] = _extend(start, words, right[pair], -1, -1)
    return hashes


@kernel
def hash_deletions(words: Ragged, chosen: Indices, twice: bool) -> tuple[Indices, Hashes]:
    """Each chosen word, with the hash of it and of each way to drop one letter, or else two.

    Words one edit apart share one of the former.
    """
    size = 0
    for word in chosen:
        length = words.offsets[word + 1] - words.offsets[word]
        size += length * (length - 1) // 2 if twice else length + 1
    owners, hashes, count = np.empty(size, np.int64), np.empty(size, np.uint64), 0
    for word in chosen:
        length = words.offsets[word + 1] - words.offsets[word]
        for one in range(length if twice else length + 1):
            for other in range(one if twice else 1):
                owners[count] = word
                hashes[count] = _extend(_EMPTY, words, word, one, other if twice else -1)
                count += 1
    return owners, hashes


@step
def _extend(value: np.uint64, words: Ragged, word: int, skip: int, also_skip: int) -> np.uint64:
    start = words.offsets[word]
    for at in range(words.offsets[word + 1] - start):
        if at not in (skip, also_skip):
            value = (value ^ np.uint64(words.rows[start + at])) * _PRIME
    return value


def hash_table(hashes: Hashes, values: ArrayLike) -> Ragged:
    """Buckets of entries. A hash may have several values."""
    buckets = 1 << (len(hashes) // 2).bit_length()
    entries = records(_ENTRY, len(hashes), check=hashes >> _HALF, value=values)
    return ragged(hashes & np.uint64(buckets - 1), entries, buckets)


@kernel
def look_up(table: Ragged, hashes: Hashes) -> tuple[Indices, Indices]:
    """Pairs of a position in `hashes` and a value of that hash."""
    buckets = (hashes & np.uint64(len(table.offsets) - 2)).astype(np.int64)
    size = 0
    for bucket in buckets:
        size += table.offsets[bucket + 1] - table.offsets[bucket]
    positions, values, count = np.empty(size, np.int64), np.empty(size, np.int64), 0
    for position, bucket in enumerate(buckets):
        for row in range(table.offsets[bucket], table.offsets[bucket + 1]):
            if table.rows[row].check == hashes[position] >> _HALF:
                positions[count], values[count] = position, table.rows[row].value
                count += 1
    return positions[:count], values[:count]


def look_up_one(table: Ragged, hashes: Hashes) -> Indices:
    """The value of each hash, or -1."""
    found = np.full(len(hashes), -1)
    positions, values = look_up(table, hashes)
    found[positions] = values
    return found
