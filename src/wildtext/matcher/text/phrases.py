"""Runs of tokens as 64-bit keys, and finding known ones in a batch."""

import numpy as np
from numpy.typing import NDArray

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Indices

Keys = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@kernel
def phrase_keys(symbols: NDArray[np.int64], starts: Indices, ends: Indices) -> Keys:
    keys = np.zeros(len(starts), np.uint64)
    for phrase in range(len(starts)):
        for token in range(starts[phrase], ends[phrase]):
            keys[phrase] = (keys[phrase] + np.uint64(symbols[token] + 2)) * _MULTIPLIER
    return keys


@kernel
def find_phrases(
    symbols: NDArray[np.int64], is_first: NDArray[np.bool_], known: Keys, longest: int
) -> Indices:
    """Every run of tokens whose key is in the sorted `known`, as rows of (start, end, position).

    No run continues into a token marked `is_first`.
    """
    found = np.empty((len(symbols) * longest, 3), np.int64)
    count = 0
    for start in range(len(symbols)):
        key = np.uint64(0)
        for token in range(start, min(start + longest, len(symbols))):
            if token > start and is_first[token]:
                break
            key = (key + np.uint64(symbols[token] + 2)) * _MULTIPLIER
            position = _position(known, key)
            if position < len(known) and known[position] == key:
                found[count, 0], found[count, 1], found[count, 2] = start, token + 1, position
                count += 1
    return found[:count].copy()


@step
def _position(known: Keys, key: np.uint64) -> int:
    """As `np.searchsorted`, which in a kernel makes every process import SciPy."""
    low, high = 0, len(known)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if known[middle] < key else (low, middle)
    return low
