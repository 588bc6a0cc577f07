"""From rows to classes, and to one answer for each distinct string."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import pyarrow as pa

from wildtext.common.errors import WildtextError
from wildtext.matcher.model.trained import LABELS
from wildtext.matcher.similarity.terms import words_of
from wildtext.matcher.text.inputs import correction_key
from wildtext.matcher.text.tokens import MAX_CHARACTERS
from wildtext.matcher.train.reading import Row
from wildtext.registry import canonical_id, registry_table
from wildtext.registry.ids import ROR_PREFIX, id_finder, split_ids
from wildtext.registry.labelled import LABELLED
from wildtext.registry.shapes import new_record

Answer = tuple[int, ...]  # records of the registry; none for a string that names nothing
Votes = dict[str, Counter[Answer]]  # by string

_NONE = "none"
_MISSING = {"", "n/a", "#n/a", "nan", "null"}
_NAMED_SHARE = 0.1  # of strings share a word with their label, if the labels are names
_SEPARATOR = re.compile(r"[|;\n]")


class Conflict(NamedTuple):
    """One of the labels that a string was given."""

    text: str
    label: str
    rows: int
    outcome: str  # "won", "outvoted" or "no_majority"


@dataclass(frozen=True)
class Labelled:
    registry: pa.Table  # the classes
    votes: Votes
    answers: dict[str, Answer]  # the winners of those votes
    left_out: Counter[str]  # rows, by the reason

    @classmethod
    def from_table(cls, labels: pa.Table, registry: pa.Table) -> Self:
        """From the strings that a trained model stores, but for those that only repeat an id."""
        ids = set(map(tidy, registry["id"].to_pylist()))
        rows = (row for row in labels.to_pylist() if row["text"] not in ids)
        answers = {row["text"]: tuple(row["records"]) for row in rows}
        return cls(registry, {t: Counter([a]) for t, a in answers.items()}, answers, Counter())

    def table(self) -> pa.Table:
        """The strings that come back as labelled. Without a registry, so do the labels."""
        answers, votes = self.answers, self.votes
        shares = {text: votes[text][won] / votes[text].total() for text, won in answers.items()}
        if self._is_named_by_ids:
            taken, ids = set(map(correction_key, answers)), map(tidy, self._ids)
            answers = {
                id: (n,) for n, id in enumerate(ids) if correction_key(id) not in taken
            } | answers
        columns = [list(answers), list(answers.values()), [shares.get(s, 1.0) for s in answers]]
        return pa.table(columns, LABELS)

    def examples(self) -> pa.Table:
        ids = [[self._ids[record] for record in answer] for answer in self.answers.values()]
        return pa.table([list(self.answers), ids], pa.schema(list(LABELLED)[:2]))

    @cached_property
    def has_names(self) -> bool:
        """False if the classes have only codes, which a string resembles by chance alone."""
        rows = [Row(text, self._ids[answer[0]]) for text, answer in self.answers.items() if answer]
        return not self._is_named_by_ids or _are_names(rows)

    @cached_property
    def _ids(self) -> list[str]:
        return list(self.registry["id"].to_pylist())

    @property
    def _is_named_by_ids(self) -> bool:
        return bool(self.registry["id"].equals(self.registry["name"]))

    @property
    def is_exclusive(self) -> bool:
        return all(len(answer) <= 1 for answer in self.answers.values())

    def conflicts(self) -> list[Conflict]:
        return [
            Conflict(text, label_of(answer, self._ids), count, self._outcome(text, answer))
            for text, tally in sorted(self.votes.items())
            if len(tally) > 1
            for answer, count in sorted(tally.items(), key=lambda vote: (-vote[1], vote[0]))
        ]

    def _outcome(self, text: str, answer: Answer) -> str:
        if text not in self.answers:
            return "no_majority"
        return "won" if answer == self.answers[text] else "outvoted"


class Classes:
    """The records that labels stand for. Without a registry, each label makes one."""

    def __init__(self, rows: Sequence[Row], registry: pa.Table | None) -> None:
        cells = Counter(row.label.strip() for row in rows if not is_missing(row.label))
        self._splits = registry is not None or _holds_lists(cells)
        self._are_names = registry is None and _are_names(rows)
        registry = self._own_registry(cells) if registry is None else registry
        self.registry, self.ids = registry, registry["id"].to_pylist()
        self._by_id = id_finder(self.ids)
        self._by_folded = _unique(registry["name"].to_pylist()) | _unique(self.ids)
        self._answers = {cell: self._find(cell) for cell in cells}

    def answer(self, cell: str) -> Answer | None:
        """None if the cell is empty, or holds only labels that the registry lacks."""
        return self._answers.get(cell.strip())

    def _find(self, cell: str) -> Answer | None:
        if (whole := self._record(cell)) is not None:
            return (whole,)
        labels = self._labels(cell)
        found = {record for record in map(self._record, labels) if record is not None}
        return tuple(sorted(found)) if found or not labels else None

    def _record(self, label: str) -> int | None:
        record = self._by_id(label)
        return self._by_folded.get(correction_key(label)) if record is None else record

    def _key(self, label: str) -> str:
        """Names that differ in case are one class. Codes that do, as Salesforce's, are two."""
        is_code = not self._are_names or (len(label) > 3 and any(map(str.isdigit, label)))
        is_exact = is_code and len(label.split()) == 1
        return canonical_id(label) if is_exact else correction_key(label)

    def _labels(self, cell: str) -> list[str]:
        labels = split_ids(cell) if self._splits else [cell]
        return [label for label in labels if label and label.lower() != _NONE]

    def _own_registry(self, cells: Counter[str]) -> pa.Table:
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for cell, count in cells.items():
            for label in self._labels(cell):
                spellings[self._key(label)][label] += count
        labels = (_usual_spelling(spellings[key]) for key in sorted(spellings))
        return registry_table(new_record(label, label) for label in labels)


def settle(rows: Sequence[Row], classes: Classes) -> Labelled:
    """The first paper's vote: a label needs over half of its string's occurrences."""
    votes: Votes = defaultdict(Counter)
    left_out: Counter[str] = Counter()
    for row in rows:
        if reason := why_unusable(row, classes):
            left_out[reason] += 1
        else:
            votes[tidy(row.text)][classes.answer(row.label) or ()] += max(row.weight, 1)
    answers = {
        text: answer
        for text, tally in sorted(votes.items())
        for answer, count in tally.items()
        if 2 * count > tally.total()
    }
    labelled = Labelled(classes.registry, dict(votes), answers, left_out)
    _check_enough(labelled, rows)
    return labelled


def label_of(answer: Answer, ids: Sequence[str]) -> str:
    return "|".join(ids[record] for record in answer) or _NONE


def why_unusable(row: Row, classes: Classes) -> str | None:
    if not row.text.strip():
        return "without a string"
    if len(row.text) > MAX_CHARACTERS or len(row.label) > MAX_CHARACTERS:
        return f"over {MAX_CHARACTERS:,} characters"
    if is_missing(row.label):
        return "without a label"
    return "with a label that the registry lacks" if classes.answer(row.label) is None else None


def is_missing(label: str) -> bool:
    return label.strip().lower() in _MISSING


def tidy(text: str) -> str:
    return " ".join(text.split())


def _check_enough(labelled: Labelled, rows: Sequence[Row]) -> None:
    if not any(labelled.answers.values()):
        causes = [f"{count:,} {reason}" for reason, count in labelled.left_out.items()]
        causes += ["no label has a majority"] * bool(labelled.conflicts())
        raise WildtextError(
            f"none of the {len(rows):,} rows gives a string a class"
            f"{': ' * bool(causes)}{', '.join(causes)}; see --column and --ids"
        )
    if len(labelled.registry) < 2:
        only = labelled.registry["id"][0].as_py()
        raise WildtextError(f"every string has the label {only[:60]!r}; training needs two classes")


def _unique(texts: Sequence[str]) -> dict[str, int]:
    """The position of each text under its folded form, unless another has the same form."""
    keys = list(map(correction_key, texts))
    sharers = Counter(keys)
    return {key: number for number, key in enumerate(keys) if sharers[key] == 1}


def _are_names(rows: Sequence[Row]) -> bool:
    """Whether the labels are names, and not codes."""
    usable = [row for row in rows if not is_missing(row.label) and row.label.lower() != _NONE]
    sample = usable[:: len(usable) // 2000 + 1]
    return sum(_resembles(row.text, row.label) for row in sample) >= _NAMED_SHARE * len(sample)


def _resembles(text: str, name: str) -> bool:
    """The string has a long word of the name, or the whole of a short name such as "3M"."""
    words = set(words_of(name[:MAX_CHARACTERS]))
    shared = words.intersection(words_of(text[:MAX_CHARACTERS]))
    is_whole = shared == words and any(map(str.isalpha, words))
    return is_whole or any(len(word) > 2 for word in shared)


def _usual_spelling(spellings: Counter[str]) -> str:
    """The commonest; among equals one that is tidy, in mixed case, and first in the alphabet."""
    return min(
        spellings,
        key=lambda s: (-spellings[s], s != tidy(s), s in (s.lower(), s.upper()), s),
    )


def _is_ror_id(label: str) -> bool:
    return canonical_id(label).startswith(ROR_PREFIX)


def _holds_lists(cells: Iterable[str]) -> bool:
    """Whether | and ; join labels in this table, and are not just parts of their text."""
    whole = {correction_key(cell) for cell in cells}
    joined = [_SEPARATOR.split(cell) for cell in cells if len(split_ids(cell)) > 1]
    parts = [part for parts in joined for part in parts]
    labels = [
        correction_key(part) in whole or " " not in part or _is_ror_id(split_ids(part)[0])
        for part in parts
        if part.strip()
    ]
    return sum(labels) > len(labels) / 2
