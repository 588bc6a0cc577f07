"""A column as the Python API is given it: a list, an array, a series or a table of one column."""

from collections.abc import Iterable, Mapping
from typing import Any

from wildtext.common.errors import WildtextError

# How NumPy's and pandas' missing values print. Asking pandas would mean importing it.
_MISSING = ("nan", "<NA>", "NaT")


def as_values(column: Any, name: str) -> list[Any]:
    """Plain Python values, and None for a missing one. `name` is the column's, for errors."""
    if getattr(column, "shape", ())[1:] == (1,):
        column = column.__array__()[:, 0]
    is_table = len(getattr(column, "shape", ())) > 1 or (
        isinstance(column, Mapping) and any(isinstance(cell, list) for cell in column.values())
    )
    if is_table or isinstance(column, str | bytes) or not isinstance(column, Iterable):
        raise WildtextError(f"the {name} must be one list or column, not a {type(column).__name__}")
    cells = column.to_pylist() if hasattr(column, "to_pylist") else column
    return [cell if type(cell) is str else _plain(cell, name) for cell in cells]


def as_texts(column: Any, name: str = "strings") -> list[str]:
    """As `as_values`, but each is text, and a missing one is empty."""
    return ["" if value is None else str(value) for value in as_values(column, name)]


def _plain(cell: Any, name: str) -> Any:
    if isinstance(cell, str):
        return str(cell)
    if isinstance(cell, list | tuple | dict | set) or getattr(cell, "ndim", 0) > 0:
        raise WildtextError(f"the {name} must be one list or column; a row holds {str(cell)[:60]}")
    if cell is None or str(cell) in _MISSING:
        return None
    return cell.item() if hasattr(cell, "item") else cell
