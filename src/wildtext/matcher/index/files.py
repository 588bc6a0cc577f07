"""An index as a folder of arrays, which load by memory mapping."""

from dataclasses import fields
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from wildtext.matcher.index.schema import Index


def save_index(index: Index, folder: Path) -> None:
    folder.mkdir()
    for field in fields(index):
        save_arrays(getattr(index, field.name), folder / field.name)


def load_index(folder: Path) -> Index:
    types = get_type_hints(Index)
    return Index(**{name: load_arrays(kind, folder / name) for name, kind in types.items()})


def save_arrays(value: Any, stem: Path) -> None:
    """Save an array, or a named tuple of arrays, in files that begin with `stem`."""
    if isinstance(value, tuple):
        for name, part in value._asdict().items():  # type: ignore[attr-defined]
            save_arrays(part, Path(f"{stem}.{name}"))
    else:
        np.save(f"{stem}.npy", value, allow_pickle=False)


def load_arrays(kind: Any, stem: Path) -> Any:
    if hasattr(kind, "_fields"):
        parts = get_type_hints(kind).items()
        return kind(*(load_arrays(part, Path(f"{stem}.{name}")) for name, part in parts))
    # Copy-on-write arrays have the same compiled type as freshly built ones; read-only ones do not.
    return np.asarray(np.load(f"{stem}.npy", mmap_mode="c", allow_pickle=False))
