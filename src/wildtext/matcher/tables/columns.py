"""The matcher's answers as table cells, and a person's corrections as a table."""

from pathlib import Path
from typing import Any

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, open_table
from wildtext.common.tables.sinks import defuse
from wildtext.matcher.results import Result
from wildtext.registry.ids import split_ids
from wildtext.registry.labelled import AFFILIATION_NAMES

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
_CORRECTED_IDS = ("match_id", "ids", "ror_ids", "ror_id", "ror", "institution_id", "id", "label")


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
    """The ids that a person gave each string. An empty cell or "none" means no institution.

    An edited copy of the output serves too; `text_column` is the column that was matched.
    """
    matched = [text_column, f"column_{text_column}"] if text_column else []
    texts = Column("text", usual=[*matched, *AFFILIATION_NAMES], guess=True)
    corrections: dict[str, list[str]] = {}
    with open_table(path, texts, Column("ids", usual=_CORRECTED_IDS)) as table:
        for row in table:
            text = row[table.position["text"]]
            ids = [id for id in split_ids(row[table.position["ids"]]) if id.lower() != "none"]
            if text.strip() and set(corrections.setdefault(text, ids)) != set(ids):
                raise WildtextError(f"{path} corrects {text[:60]!r} in two different ways")
    # The writer puts an apostrophe before text that looks like a formula.
    defused = {text[1:]: ids for text, ids in corrections.items() if defuse(text[1:]) == text}
    return defused | corrections
