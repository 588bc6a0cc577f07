"""From confidences to the answer for each string."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wildtext.matcher.index.directory import Directory
from wildtext.matcher.index.schema import Link
from wildtext.matcher.rerank.identified import Shown, with_identified
from wildtext.matcher.rerank.ranking import Ranking
from wildtext.matcher.results import Match, Result

MOST_RUNNERS_UP = 5
_LOWEST_SHOWN = 0.01


@dataclass(frozen=True)
class Policy:
    min_confidence: float
    add_parents: bool
    follow_successors: bool


def answers(
    strings: Sequence[str], ranking: Ranking, directory: Directory, policy: Policy
) -> list[Result]:
    order = ranking.surest_first()
    order = order[ranking.confidence[order] >= _LOWEST_SHOWN]
    candidates, tokens = ranking.candidates, ranking.queries.tokens
    string = candidates.string[order]
    # A match by resemblance to the examples rests on the whole string.
    mention = candidates.main[order]
    first = np.where(mention["name"] < 0, tokens.offsets[string], mention["first"])
    last = np.where(mention["name"] < 0, tokens.offsets[string + 1] - 1, mention["last"])
    confidence = ranking.confidence[order].astype(float).round(4)

    shown: list[Shown] = [[] for _ in strings]
    for number, record, sureness, evidence in zip(
        string.tolist(),
        candidates.record[order].tolist(),
        confidence.tolist(),
        tokens.quotes(first, last),
        strict=True,
    ):
        shown[number].append((record, directory.match(record, sureness, evidence)))
    return [
        answer(text, with_identified(text, own, directory), directory, policy)
        for text, own in zip(strings, shown, strict=True)
    ]


def corrected(text: str, records: Sequence[int], directory: Directory, policy: Policy) -> Result:
    """A person's choice, which stands even where the record has a successor."""
    shown = [(record, directory.match(record, 1.0, "correction")) for record in records]
    return answer(text, shown, directory, replace(policy, follow_successors=False))


def answer(text: str, shown: Shown, directory: Directory, policy: Policy) -> Result:
    chosen = {record: match for record, match in shown if match.confidence >= policy.min_confidence}
    if policy.follow_successors:
        chosen = _successors(chosen, directory)
    if policy.add_parents:
        chosen = _with_parents(chosen, directory)
    others = [match for record, match in shown if record not in chosen][:MOST_RUNNERS_UP]
    return Result(text, "matched" if chosen else "none", tuple(chosen.values()), tuple(others))


def _successors(chosen: dict[int, Match], directory: Directory) -> dict[int, Match]:
    """Each record that has been merged or renamed gives way to the end of its line."""
    current: dict[int, Match] = {}
    for record, match in chosen.items():
        line = directory.reachable(record, Link.SUCCESSOR, while_inactive=True)
        ends = [each for each in line if directory.is_active(each)] or [record]
        for end in ends:
            current.setdefault(end, directory.match(end, match.confidence, match.evidence))
    return current


def _with_parents(chosen: dict[int, Match], directory: Directory) -> dict[int, Match]:
    """Every ancestor joins, with the confidence and evidence of its surest descendant."""
    extended = dict(chosen)
    for record, match in chosen.items():
        for ancestor in directory.reachable(record, Link.PARENT):
            extended.setdefault(
                ancestor, directory.match(ancestor, match.confidence, match.evidence)
            )
    return extended
