"""Strings as callers hand them over: lists, series or frames, with missing values."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from wildtext.common.errors import WildtextError

_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")


def correction_key(text: str) -> str:
    """A string without what spreadsheets and editors change: case, spacing, quotes and dashes."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_STRAIGHT)
    return " ".join(plain.casefold().split())


def as_texts(strings: Iterable[Any], column: str | None = None) -> list[str]:
    """The cells of a sequence, a series or one column of a frame. A missing one is empty."""
    if isinstance(strings, str | bytes):
        raise WildtextError("match takes a list of strings; for one, write match([text])")
    if hasattr(strings, "columns"):
        strings = _text_column(strings, column)
    elif column is not None:
        raise WildtextError(f"column={column!r} needs a data frame, not {type(strings).__name__}")
    return [cell if isinstance(cell, str) else _as_text(cell) for cell in _cells(strings)]


def _cells(column: Any) -> Iterable[Any]:
    return column.to_pylist() if hasattr(column, "to_pylist") else column


def _as_text(cell: Any) -> str:
    if isinstance(cell, list | tuple | dict | set) or getattr(cell, "ndim", 0) > 0:
        raise WildtextError(f"match takes one string a row, and one row holds {str(cell)[:60]}")
    return "" if cell is None or str(cell) in ("nan", "<NA>", "NaT") else str(cell)


def _text_column(frame: Any, wanted: str | None) -> Any:
    from wildtext.registry.labelled import AFFILIATION_NAMES

    names = list(getattr(frame, "column_names", frame.columns))
    if wanted is not None:
        found = [name for name in names if name == wanted]
    else:
        plain = {name: "_".join(str(name).casefold().split()) for name in names}
        usual = next((each for each in AFFILIATION_NAMES if each in plain.values()), None)
        found = [name for name in names if plain[name] == usual] or [
            name for name in names if any(isinstance(cell, str) for cell in _cells(frame[name]))
        ]
        found = found or names
    if len(found) != 1:
        listed = ", ".join(map(repr, names))
        raise WildtextError(f"name the one column to match with column=; the frame has {listed}")
    return frame[found[0]]
