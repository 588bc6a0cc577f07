"""Loops that numba compiles once a machine, and that run without the GIL."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import EnumMeta
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar, cast

import numba
import numpy as np
import xxhash
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function that Python calls. `options` are those of `numba.njit`."""
    _source_hash(function.__code__.co_filename)  # now, since an upgrade may replace the file
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles for itself
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """A part of a kernel that allocates nothing, and so need not count references to its arrays."""
    _source_hash(function.__code__.co_filename)
    options: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
    return cast(Function, numba.njit(**options)(function))


class _Cache(FunctionCache):
    """Files named after all that the machine code depends on.

    Numba's own names see only the kernel's file. Code compiled for an older constant or record
    layout from another file would be loaded, and would read out of bounds.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        stamp = xxhash.xxh3_64_hexdigest("\n".join(_ingredients(self._py_func)).encode())
        name = f"{self._impl.filename_base}-{stamp}"
        self._cache_file = IndexDataCacheFile(self._cache_path, name, stamp)
        # Numba would first import its whole compiler: a third of the time to a first answer.
        rtsys.initialize(target_context)
        with suppress(Exception):  # an unreadable entry is compiled again
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # a full disk, or that unreadable entry
            super().save_overload(sig, data)


def _ingredients(function: Any) -> Iterator[str]:
    """The source of a function and of the steps that it calls, and their constants."""
    yield _source_hash(function.__code__.co_filename)
    for name in _names(function.__code__):
        value = function.__globals__.get(name)
        if hasattr(value, "py_func"):
            yield from _ingredients(value.py_func)
        elif isinstance(value, EnumMeta):
            yield repr(list(value))
        elif isinstance(value, np.ndarray | np.generic):
            yield value.tobytes().hex()
        elif isinstance(value, np.dtype | int | float | tuple):
            yield repr(value)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


@cache
def _source_hash(path: str) -> str:
    return xxhash.xxh3_64_hexdigest(Path(path).read_bytes())
