"""The columns that the matcher reads in a table, and those that it adds."""

from collections.abc import Sequence
from typing import Any

from wildtext.common.tables import Column
from wildtext.matcher.results import Result
from wildtext.matcher.tables.answers import ANSWER_COLUMN, MATCHED, Answer, checksum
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
    ANSWER_COLUMN,
)


def affiliation_column(name: str | None) -> Column:
    return Column("text", name, usual=AFFILIATION_NAMES, option="--column", guess=True)


def wanted_columns(texts: Sequence[str], city: str | None, country: str | None) -> list[Column]:
    first, others = next(iter(texts), None), texts[1:]
    places = {"city": city, "country": country}
    return [
        affiliation_column(first),
        *(Column(f"text_{number}", name) for number, name in enumerate(others, 2)),
        *(Column(role, name) for role, name in places.items() if name is not None),
    ]


def result_cells(result: Result, source: str = MATCHED) -> tuple[Any, ...]:
    """The values of ADDED_COLUMNS. `source` says who chose the matches, as in `Answer`.

    `confidence` is the least sure match's: a number to sort by.
    """
    matches = result.matches
    ids = tuple([match.id for match in matches])
    confidence = min([m.confidence for m in matches], default=None) if source == MATCHED else 1.0
    return (
        result.status,
        confidence,
        "|".join(ids),
        "|".join([match.name.replace("|", "/") for match in matches]),
        "|".join([match.country for match in matches]),
        "|".join([str(match.confidence) for match in matches]),
        "|".join([match.evidence.replace("|", "/") for match in matches]),
        "|".join(
            [f"{c.name.replace('|', '/')} ({c.id}, {c.confidence})" for c in result.candidates]
        ),
        str(Answer(source, checksum(result.text), confidence, ids, ids)),
    )
