"""Ragged and grouped data in flat arrays, which memory-map and suit compiled loops."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Rows = NDArray[Any]  # a structured array
Row = Any  # one element of a structured array
Indices = NDArray[np.int64]
Floats = NDArray[np.float32]

Item = TypeVar("Item", bound=Hashable)


class Ragged(NamedTuple):
    """A list of lists: list `i` is `rows[offsets[i]:offsets[i + 1]]`."""

    offsets: Indices
    rows: Rows


def ragged(groups: ArrayLike, rows: Rows, size: int) -> Ragged:
    """Gather `rows` into `size` lists by their group numbers, keeping their order."""
    groups = np.asarray(groups, np.int64)
    return Ragged(
        offsets_of(np.bincount(groups, minlength=size)), rows[np.argsort(groups, kind="stable")]
    )


def records(dtype: np.dtype[Any], size: int, /, **fields: ArrayLike) -> Rows:
    rows = np.zeros(size, dtype)
    for name, values in fields.items():
        rows[name] = values
    return rows


def take(rows: Rows, positions: NDArray[Any]) -> Rows:
    """As `rows[positions]`, and far faster for structured arrays. Of no rows, it gives zeros."""
    return np.take(rows, positions) if len(rows) else np.zeros(positions.shape, rows.dtype)


def offsets_of(sizes: ArrayLike) -> Indices:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def groups_of(offsets: Indices) -> Indices:
    """For each row of a ragged array, the number of its list."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ranges(starts: NDArray[Any], sizes: NDArray[Any]) -> Indices:
    """`range(start, start + size)` for each pair, end to end."""
    offsets = offsets_of(sizes)
    return np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])


def ranks(groups: NDArray[Any], scores: NDArray[Any]) -> Indices:
    """Each row's rank in its group, 0 for the highest score; ties keep their order."""
    order = np.lexsort((-scores.astype(float), groups))
    in_order, found = groups[order], np.empty(len(order), np.int64)
    found[order] = np.arange(len(order)) - in_order.searchsorted(in_order)
    return found


def positions_in(keys: NDArray[Any], wanted: NDArray[Any]) -> Indices:
    """Where each wanted value stands in the sorted `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[found] == wanted, found, -1)


def factorize(items: Sequence[Item]) -> tuple[list[Item], Indices]:
    """The distinct items in order of appearance, and each item's position among them."""
    numbers = {item: number for number, item in enumerate(dict.fromkeys(items))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, items), np.int64, len(items))
