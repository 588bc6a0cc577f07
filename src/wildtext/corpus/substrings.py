"""Which strings contain which, found with Aho-Corasick automata instead of all pairs."""

from collections.abc import Iterator, Sequence

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

_FIRST_BLOCK_STRINGS = 64
_MIN_BLOCK_BYTES, _MAX_BLOCK_BYTES = 400_000, 4_000_000


def substring_edges(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Every (part, whole) among distinct `texts`, by position. There may be quadratically many."""
    return _edges(texts, minimal_parts_only=False)


def substring_components(*classes: Sequence[str]) -> list[int]:
    """Each string's connected component in its class, numbered in order of first appearance."""
    # One graph holds all the classes, since most are too small to be worth a call of their own.
    starts = np.cumsum([0, *map(len, classes)])
    edges = (
        (start + part, start + whole)
        for start, texts in zip(starts.tolist(), classes, strict=False)
        for part, whole in _edges(texts, minimal_parts_only=True)
    )
    parts, wholes = np.fromiter(edges, (np.int32, 2)).T
    graph = coo_array((np.ones(len(parts), bool), (parts, wholes)), shape=(starts[-1],) * 2)
    _, numbers = connected_components(graph, directed=False)
    return (numbers - numbers[np.repeat(starts[:-1], np.diff(starts))]).tolist()


def _edges(texts: Sequence[str], minimal_parts_only: bool) -> Iterator[tuple[int, int]]:
    """Look for blocks of strings, shortest first, inside all the longer ones.

    For connectivity, a string known to contain another need not be looked for: whatever holds
    it holds that other too, and is joined to both. So nested strings give few edges.
    """
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    encoded = [text.encode() for text in texts]
    skipped = [not text for text in texts]
    # A small automaton is quick to build and stays in cache, but each one costs a pass.
    block_bytes = min(max(sum(map(len, encoded)) // 8, _MIN_BLOCK_BYTES), _MAX_BLOCK_BYTES)
    end, block_strings = 0, _FIRST_BLOCK_STRINGS
    while end < len(order) - 1:
        start, size = end, 0
        block: list[int] = []
        while end < len(order) and len(block) < block_strings and size < block_bytes:
            if not skipped[order[end]]:
                block.append(order[end])
                size += len(encoded[order[end]])
            end += 1
        block_strings *= 8
        find = BytesAhoCorasick(
            [encoded[part] for part in block], implementation=Implementation.ContiguousNFA
        ).find_matches_as_indexes
        for whole in order[start:]:
            if matches := find(encoded[whole], overlapping=True):
                for part in {block[pattern] for pattern, _, _ in matches} - {whole}:
                    skipped[whole] = minimal_parts_only
                    yield part, whole
