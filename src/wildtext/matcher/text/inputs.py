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


def _cells(column: Any) -> Iterable[Any]:
    return column.to_pylist() if hasattr(column, "to_pylist") else column


def text_column(frame: Any, wanted: str | None) -> Any:
    """The column to match, of a data frame. Anything else is already a column."""
    if not hasattr(frame, "columns"):
        if wanted is not None:
            raise WildtextError(f"column={wanted!r} needs a data frame, not {type(frame).__name__}")
        return frame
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
