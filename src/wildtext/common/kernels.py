"""Loops that numba compiles once a machine, and that run without the GIL."""

import sys
from collections.abc import Callable
from enum import EnumMeta
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np
import xxhash
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_stamps: dict[Callable[..., Any], str] = {}
_cached: list[Any] = []  # the kernels that have a folder for their machine code


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function that Python calls. `options` are those of `numba.njit`."""
    # Numba names a cache file after the function, and checks only the function's own source file.
    # Without the stamp, code compiled for an older record layout would read out of bounds.
    stamp = _stamp(function)
    function.__qualname__ += f"_{stamp}"
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        compiled = numba.njit(cache=True, **options)(function)
        _cached.append(compiled)
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        compiled = numba.njit(**options)(function)
    _stamps[compiled] = stamp
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """A part of a kernel. It must allocate nothing, since it does not count references."""
    _stamps[function] = _stamp(function)
    register_jitable(error_model="numpy", _nrt=False, no_cfunc_wrapper=True)(function)
    return function


def uncompiled(packages: tuple[str, ...]) -> int:
    """How many of the kernels imported from these packages are yet to be compiled and cached."""
    waiting = [each for each in _cached if each.__module__.startswith(packages)]
    folders = {Path(each.stats.cache_path) for each in waiting}
    files = " ".join(path.name for folder in folders for path in folder.glob("*.nbc"))
    return sum(each.__qualname__ not in files for each in waiting)


def start_quickly() -> None:
    """Start numba without SciPy's BLAS and cffi, which no kernel uses and which are slow to import.

    This lasts, so it is for a process of our own, before it has threads.
    """
    hidden = {"scipy.linalg.cython_blas", "cffi"}.difference(sys.modules)
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        _nothing()
    finally:
        for name in hidden:
            del sys.modules[name]


def _stamp(function: Any) -> str:
    """A hash of a function's source file, and of the constants and steps that the file imports."""
    digest = xxhash.xxh3_64(Path(function.__code__.co_filename).read_bytes())
    for value in function.__globals__.values():
        if isinstance(value, FunctionType) or hasattr(value, "py_func"):
            digest.update(_stamps.get(value, "").encode())
        elif isinstance(value, EnumMeta):
            digest.update(repr(list(value)).encode())
        elif isinstance(value, np.ndarray | np.generic):
            digest.update(value.tobytes())
        elif isinstance(value, np.dtype | int | float | tuple):
            digest.update(repr(value).encode())
    return digest.hexdigest()


@kernel
def _nothing() -> None:
    pass
