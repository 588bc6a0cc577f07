"""The table of papers as a pandas DataFrame."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from wildtext.matcher.matcher import Matcher
from wildtext.papers.paper import Paper
from wildtext.papers.reading import Exports, Sources, read_exports
from wildtext.papers.table import COLUMNS, PaperTable


def match_papers(
    sources: Sources,
    matcher: Matcher | None = None,
    *,
    min_confidence: float | None = None,
    corrections: Mapping[str, Sequence[str]] | None = None,
    tops: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """What `wildtext papers` writes for these files or folders.

    `tops` maps an id to the one that it must count under. The result's `attrs["damage"]` names
    the records that could not be read, `attrs["skipped"]` the files that hold no export, and
    `attrs["merges"]` the records that were taken for another's paper.
    """
    exports = read_exports(sources, encoding)
    table = PaperTable(exports.papers, matcher or Matcher.load(), min_confidence, corrections, tops)
    frame = pd.DataFrame([row for rows in table for row in rows], columns=COLUMNS)
    frame = frame.astype(
        {"author_position": "Int64", "match_confidence": float, "citations": "Int64"}
    )
    frame.attrs.update(reading_notes(exports))
    return frame


def reading_notes(exports: Exports) -> dict[str, Any]:
    """What a report says about the files. Merges without a shared id come first."""
    merges = sorted(exports.merges, key=lambda merge: not merge.is_by_title)
    return {
        "damage": exports.damage,
        "skipped": exports.skipped,
        "merges": [(_cited(m.kept), _cited(m.dropped), m.reason) for m in merges],
    }


def _cited(paper: Paper) -> str:
    first_author = "".join(author.name for author in paper.authors[:1])
    parts = first_author, paper.year, paper.title, paper.doi, paper.source_file
    return " · ".join(filter(None, parts))


def some_columns(table: PaperTable, names: Sequence[str]) -> pd.DataFrame:
    """The distinct rows of a few columns, in a fraction of the whole table's memory."""
    positions = [COLUMNS.index(name) for name in names]
    distinct = (dict.fromkeys(tuple(row[i] for i in positions) for row in rows) for rows in table)
    return pd.DataFrame([row for rows in distinct for row in rows], columns=list(names))
