"""The rows that count in a ranking: by year, by type of document, and by the author's role."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from wildtext.common.errors import WildtextError
from wildtext.papers.document_types import TYPES, document_type

logger = logging.getLogger(__name__)

Role = Literal["first", "corresponding"]
Years = str | int | tuple[int, int]

_YEARS = re.compile(r"\s*(\d{4})?\s*(?:([-–:])\s*(\d{4})?)?\s*")
_TRUE = ("true", "1", "1.0", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar")
_FALSE = ("false", "0", "0.0", "no", "falsch", "faux", "falso", "onwaar")


@dataclass(frozen=True)
class Selection:
    role: Role | None = None
    years: Years | None = None
    types: Sequence[str] | str = ()

    @property
    def columns(self) -> list[str]:
        """Those that the table must have."""
        is_needed = {
            "author_position": self.role == "first",
            "corresponding": self.role == "corresponding",
            "year": self.years is not None,
            "document_type": bool(self.types),
        }
        return [name for name in is_needed if is_needed[name]]

    def papers(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows of the papers that have the chosen years and types."""
        if self.years is not None:
            year = whole_numbers(rows["year"])
            _check_known(rows, year.notna(), "year")
            rows = rows[year.between(*_year_range(self.years))]
        if self.types and len(rows):
            types = [self.types] if isinstance(self.types, str) else self.types
            _check_known(rows, rows["document_type"] != "", "document type")
            rows = rows[rows["document_type"].str.lower().isin([*map(_document_type, types)])]
        return rows

    def has_role(self, rows: pd.DataFrame) -> pd.Series:
        if self.role is None or rows.empty:
            return pd.Series(True, rows.index)
        if self.role == "first":
            position = whole_numbers(rows["author_position"])
            is_first = position == 1
            _check_known(rows, is_first & (rows["affiliation"] != ""), "first author's address")
            return is_first
        if self.role != "corresponding":
            raise WildtextError(f"{self.role!r} is no role; choose first or corresponding")
        written = rows["corresponding"].str.lower()
        if odd := {*written.unique()} - {"", *_TRUE, *_FALSE}:
            raise WildtextError(f"`corresponding` must be true, false or empty, not {min(odd)!r}")
        _check_known(rows, written != "", "corresponding author")
        return written.isin(_TRUE)


def whole_numbers(cells: pd.Series) -> pd.Series:
    """As spreadsheets write them: "1200", "1,200", "1.200" or "1200.0". Anything else is NaN."""
    numbers = {}
    for cell in cells.unique():
        digits = re.sub(r"(?<=\d)[,.\s'](?=\d{3}(?!\d))|[.,]0{1,2}$", "", cell)
        numbers[cell] = float(digits) if digits.isdecimal() else float("nan")
    return cells.map(numbers).astype(float)


def _check_known(rows: pd.DataFrame, is_known: pd.Series, what: str) -> None:
    """A paper is never left out in silence because its export does not say."""
    papers, known = rows["paper"].nunique(), rows["paper"][is_known].nunique()
    if papers and not known:
        raise WildtextError(f"no paper has a {what}; export the full records, with addresses")
    if known < papers:
        logger.warning(
            "%d of %d paper(s) have no %s, and are left out", papers - known, papers, what
        )


def _year_range(years: Years) -> tuple[int, int]:
    text = "-".join(map(str, years)) if isinstance(years, tuple) else str(years)
    found = _YEARS.fullmatch(text)
    if found and (found[1] or found[3]):
        first, last = int(found[1] or 0), int(found[3] or (9999 if found[2] else found[1]))
        if first <= last:
            return first, last
    raise WildtextError(f"{text!r} is no range of years, as 2020-2024, 2020- and 2024 are")


def _document_type(written: str) -> str:
    if (found := document_type(written)) in ("other", "") and written.lower() != "other":
        raise WildtextError(f"{written!r} is no document type; choose from {', '.join(TYPES)}")
    return found
