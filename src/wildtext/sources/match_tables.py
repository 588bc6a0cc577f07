"""The matcher's answers as table cells, and a person's corrections as a table."""

from pathlib import Path
from typing import Any

from wildtext.errors import WildtextError
from wildtext.matcher.results import Result
from wildtext.sources.tables import AFFILIATION_NAMES, Column
from wildtext.sources.tables.sinks import defuse

ADDED_COLUMNS = (
    "status",
    "confidence",
    "match_id",
    "match_name",
    "match_country",
    "match_confidence",
    "match_evidence",
    "candidates",
)


def affiliation_column(name: str | None) -> Column:
    return Column("text", name, usual=AFFILIATION_NAMES, option="--column", guess=True)


def result_cells(result: Result) -> tuple[Any, ...]:
    """The values of ADDED_COLUMNS. `confidence` is the least sure match's: a number to sort by."""
    matches = result.matches
    return (
        result.status,
        min((match.confidence for match in matches), default=None),
        "|".join([match.id for match in matches]),
        "|".join([match.name.replace("|", "/") for match in matches]),
        "|".join([match.country for match in matches]),
        "|".join([str(match.confidence) for match in matches]),
        "|".join([match.evidence.replace("|", "/") for match in matches]),
        "|".join(
            [f"{c.name.replace('|', '/')} ({c.id}, {c.confidence})" for c in result.candidates]
        ),
    )


def read_corrections(path: Path, text_column: str | None = None) -> dict[str, list[str]]:
    """The ids that a person gave each string. An empty cell or "none" means no institution."""
    from wildtext.sources.labelled import read_labelled

    try:
        table = read_labelled(path, text_column=text_column)
    except WildtextError:
        if text_column is None:
            raise
        # A corrected copy of the output has the input's column; a file of its own need not.
        table = read_labelled(path)
    corrections: dict[str, list[str]] = {}
    for text, written in zip(table["text"].to_pylist(), table["ids"].to_pylist(), strict=True):
        ids = [id for id in written if id.lower() != "none"]
        if text.strip() and set(corrections.setdefault(text, ids)) != set(ids):
            raise WildtextError(f"{path} corrects {text[:60]!r} in two different ways")
    # The writer puts an apostrophe before text that looks like a formula.
    defused = {text[1:]: ids for text, ids in corrections.items() if defuse(text[1:]) == text}
    return defused | corrections
