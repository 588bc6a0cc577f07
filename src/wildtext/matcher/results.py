"""What the matcher answers."""

import json
from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["matched", "none", "empty", "too_long"]

_quoted = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True, slots=True)
class Match:
    """One institution, the chance that it is right, and the words that pointed to it."""

    id: str
    name: str
    country: str
    confidence: float
    evidence: str

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.name,
            "country": self.country,
            "confidence": self.confidence,
            "evidence": self.evidence,
        }


@dataclass(frozen=True, slots=True)
class Result:
    """The institutions that one string names and the runners-up, each surest first."""

    text: str
    status: Status
    matches: tuple[Match, ...] = ()
    candidates: tuple[Match, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "status": self.status,
            "matches": [match.to_dict() for match in self.matches],
            "candidates": [match.to_dict() for match in self.candidates],
        }

    def to_json(self) -> str:
        """As `json.dumps(self.to_dict(), ensure_ascii=False)`, and several times as fast."""
        return (
            f'{{"text": {_quoted(self.text)}, "status": "{self.status}", '
            f'"matches": [{_listed(self.matches)}], "candidates": [{_listed(self.candidates)}]}}'
        )


def _listed(matches: tuple[Match, ...]) -> str:
    return ", ".join(
        [
            f'{{"id": {_quoted(match.id)}, "name": {_quoted(match.name)}, '
            f'"country": {_quoted(match.country)}, "confidence": {match.confidence}, '
            f'"evidence": {_quoted(match.evidence)}}}'
            for match in matches
        ]
    )


@dataclass(frozen=True, slots=True)
class Cluster:
    """Distinct strings that seem to name one institution, and how many rows hold them."""

    name: str
    size: int
    strings: tuple[str, ...]
