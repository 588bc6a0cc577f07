"""A user's titles and labels, checked and numbered, with their gaps accounted for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from wildtext.common.errors import WildtextError
from wildtext.products.arrays import Mask
from wildtext.products.data import Products
from wildtext.products.titles import words

MAX_ROWS = 3_000_000
MAX_CATEGORIES = 100_000

# What databases and spreadsheets write in an empty cell.
_NO_LABEL = {"", "#n/a", "n/a", "nan", "null"}
_LEVEL_BREAK = re.compile(r"\s*(?:>+|»|›|\|)\s*|\s+/\s+")


@dataclass(frozen=True)
class Catalogue:
    titles: list[str]
    # None where a row has none.
    labels: list[Any]
    has_title: Mask
    # The rows with both a title and a label, which are those in `products`.
    complete: Mask
    products: Products
    # The labels as the user gave them, by class number.
    classes: list[Any]

    @classmethod
    def check(cls, titles: Iterable[Any], labels: Iterable[Any]) -> Self:
        texts = as_titles(titles)
        given = _one_spelling_each([_as_label(label) for label in _column(labels, "labels")])
        if len(texts) != len(given):
            raise WildtextError(f"there are {len(texts):,} titles but {len(given):,} labels")
        check_row_count(len(texts))
        has_title = have_words(texts)
        complete = has_title & np.array([label is not None for label in given], dtype=bool)
        rows = np.flatnonzero(complete)
        used = {given[row] for row in rows}
        _check_classes(used, len(rows))
        classes = sorted(used, key=lambda label: (isinstance(label, str), label))
        number = {label: place for place, label in enumerate(classes)}
        products = Products(
            tuple(texts[row] for row in rows),
            np.array([number[given[row]] for row in rows]),
            tuple(map(str, classes)),
        )
        return cls(texts, given, has_title, complete, products, classes)


def as_titles(titles: Iterable[Any]) -> list[str]:
    return ["" if pd.isna(title) else str(title) for title in _column(titles, "titles")]


def have_words(titles: list[str]) -> Mask:
    return np.array([bool(words(title)) for title in titles], dtype=bool)


def check_row_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise WildtextError(f"the limit is {MAX_ROWS:,} rows; split the catalogue by department")


def cut_path(label: str, depth: int) -> str:
    """The first `depth` levels of a category path such as "Home > Kitchen > Kettles"."""
    return " > ".join(_LEVEL_BREAK.split(label.strip().strip('[]"'))[:depth])


def _column(values: Iterable[Any], name: str) -> list[Any]:
    if getattr(values, "shape", ())[1:] == (1,):
        values = np.asarray(values)[:, 0]
    flat = isinstance(values, Iterable) and not isinstance(values, str | bytes)
    column = list(values) if flat and getattr(values, "ndim", 1) == 1 else None
    if column is None or not all(map(pd.api.types.is_scalar, column)):
        raise WildtextError(f"the {name} must be one list or column, with one value for each row")
    return column


def _as_label(label: Any) -> Any:
    if pd.isna(label):
        return None
    label = label.item() if isinstance(label, np.generic) else label
    if isinstance(label, int | float):
        return label
    text = str(label).strip()
    return None if text.lower() in _NO_LABEL else text


def _one_spelling_each(labels: list[Any]) -> list[Any]:
    """Labels that differ only in case, spacing, Unicode form or a last full stop are the same."""
    counts = Counter(label for label in labels if isinstance(label, str))
    usual: dict[str, str] = {}
    spelling = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        folded = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
        spelling[label] = usual.setdefault(folded.removesuffix("."), label)
    return [spelling.get(label, label) for label in labels]


def _check_classes(classes: set[Any], rows: int) -> None:
    if not classes:
        raise WildtextError("no row has both a title and a category")
    if len(classes) == 1:
        raise WildtextError(
            f"every row has the category {str(min(classes))[:80]!r}, and a single class "
            "leaves nothing to tell apart; at least two are needed"
        )
    if len(classes) > MAX_CATEGORIES:
        raise WildtextError(f"{len(classes):,} categories are over the limit of {MAX_CATEGORIES:,}")
    if len(classes) == rows:
        raise WildtextError("no two rows share a category; is that the right column?")
