"""Wrong labels among names: the catalogue audit's method, on the matcher's held-out answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wildtext.common.label_issues import FLAG_ABOVE, ClassProbabilities, find_label_issues
from wildtext.common.progress import progress
from wildtext.matcher.index.build import IndexBuilder
from wildtext.matcher.rerank.ranking import Ranker, Shortlist, as_shortlists
from wildtext.matcher.search.batches import in_parallel
from wildtext.matcher.search.queries import read_queries
from wildtext.matcher.text.tokens import MAX_CHARACTERS
from wildtext.matcher.train.folds import folds_of
from wildtext.matcher.train.labels import (
    Answer,
    Classes,
    Votes,
    label_of,
    settle,
    tidy,
    why_unusable,
)
from wildtext.matcher.train.reading import Row
from wildtext.matcher.train.training import SETTINGS, Trainer

_RIVALS = 6
_NAME_WORTH = 3.0  # a class's name supports it as much as this many strings
_NO_CLASS = 0.15  # the weight of "none of the classes" as a rival
_LIKELY = 0.5


class LabelIssue(NamedTuple):
    suspicion: float
    better: Answer  # with the likeliest rival in place of the doubted label


@dataclass(frozen=True)
class Suspects:
    """For each row, the chance that its label is wrong, and the label that it should have."""

    suspicion: NDArray[np.float64]
    suggested: list[str]
    unjudged: Counter[str]  # rows, by the reason

    @property
    def flagged(self) -> NDArray[np.bool_]:
        return self.suspicion > FLAG_ABOVE

    @property
    def ranking(self) -> list[int]:
        return list(np.argsort(-self.suspicion, kind="stable").tolist())

    def columns(self) -> dict[str, list[Any]]:
        """What an audit adds to each row."""
        return {
            "row": list(range(1, len(self.suspicion) + 1)),
            "suspicion": self.suspicion.round(6).tolist(),
            "flagged": self.flagged.tolist(),
            "suggested_label": self.suggested,
        }


def find_suspects(rows: Sequence[Row], seed: int = 0) -> Suspects:
    classes = Classes(rows, None)
    labelled = settle(rows, classes)
    texts = sorted({tidy(row.text) for row in rows if len(row.text) <= MAX_CHARACTERS} - {""})
    trainer = Trainer(labelled, SETTINGS, seed)
    found = cross_predict(trainer, texts)
    by_answer = judge(labelled.votes, found, len(classes.ids), labelled.has_names)
    suspicion, suggested = np.zeros(len(rows)), []
    for number, row in enumerate(rows):
        text, answer = tidy(row.text), classes.answer(row.label)
        if answer is not None and why_unusable(row, classes) is None:
            suspicion[number], better = by_answer[text, answer]
            is_flagged = suspicion[number] > FLAG_ABOVE
            suggested.append(label_of(better, classes.ids) if is_flagged else row.label)
        else:
            likely = [record for record, chance in found.get(text, ())[:1] if chance >= _LIKELY]
            suggested.append(classes.ids[likely[0]] if likely else "")
    return Suspects(suspicion, suggested, labelled.left_out)


def cross_predict(trainer: Trainer, texts: list[str]) -> dict[str, Shortlist]:
    """Answer each string from an index that has every class, and lacks the string."""
    indexer, folds = (
        replace(trainer.indexer, trees=trainer.refine()[0]),
        folds_of(texts, trainer.seed),
    )
    builder = IndexBuilder(trainer.registry)
    found: dict[str, Shortlist] = {}
    for fold in progress(np.unique(folds), "judging", unit=" folds"):
        own = [texts[at] for at in np.flatnonzero(folds == fold)]
        ranker = indexer.index(builder, trainer.data.examples(fold))
        ranker = replace(ranker, is_exclusive=trainer.is_exclusive)
        answer = partial(_shortlists, ranker, trainer.labelled.votes)
        found.update(zip(own, chain.from_iterable(in_parallel(answer, own)), strict=True))
    return found


def _shortlists(ranker: Ranker, votes: Votes, texts: list[str]) -> list[Shortlist]:
    """Each holds the string's own labels, however unlikely they are."""
    claims = [(n, record) for n, text in enumerate(texts) for record in chain(*votes.get(text, ()))]
    string, record = np.array(claims, np.int64).reshape(-1, 2).T
    ranking = ranker.rank(read_queries(ranker.index, texts), texts, (string, record))
    return as_shortlists(*ranking, len(texts))


def judge(
    votes: Votes, found: dict[str, Shortlist], classes: int, has_names: bool
) -> dict[tuple[str, Answer], LabelIssue]:
    """The issue with each answer that a string was given, by the most suspect of its labels."""
    nothing = classes  # one more class, for the strings that name none of the others
    claims = [
        (text, answer, record)
        for text, tally in votes.items()
        for answer in tally
        for record in answer or (nothing,)
    ]
    # Rows with few rivals are padded with classes that do not exist.
    records = np.tile(np.arange(_RIVALS + 1) + nothing + 1, (len(claims), 1))
    chances = np.zeros(records.shape)
    for row, (text, answer, record) in enumerate(claims):
        own = _chances(found[text], votes[text], answer, record, nothing)
        records[row, : len(own)], chances[row, : len(own)] = list(own), list(own.values())
    labels = records[:, 0]
    support = np.bincount(labels)[labels] - 1 + _NAME_WORTH * has_names
    predictions = ClassProbabilities(records, chances / chances.sum(axis=1, keepdims=True))
    # A wrong label is one of a few similar classes, so its prior does not fall with their number.
    issues = find_label_issues(labels, predictions, support, offset=np.log(classes))
    by_answer: dict[tuple[str, Answer], LabelIssue] = {}
    for (text, answer, record), suspicion, rival in zip(
        claims, issues.suspicion.tolist(), issues.rivals.tolist(), strict=True
    ):
        better = tuple(sorted(each for each in {*answer, rival} - {record} if each < nothing))
        issue = LabelIssue(suspicion, better)
        by_answer[text, answer] = max(by_answer.get((text, answer), issue), issue)
    return by_answer


def _chances(
    shortlist: Shortlist, votes: Counter[Answer], answer: Answer, record: int, nothing: int
) -> dict[int, float]:
    """The label's chance and then its rivals'. Where copies disagree, the other rows vote."""
    chances = dict(shortlist)
    doubt = max(1 - sum(chances.values()), 1e-3)
    chances[nothing] = doubt if record == nothing else _NO_CLASS * doubt
    for other, count in votes.items() if len(votes) > 1 else ():
        for each in other or (nothing,):
            chances[each] = chances.get(each, 0) + (count - (other == answer)) / (votes.total() - 1)
    rivals = sorted(chances.keys() - {record, *answer}, key=lambda each: (-chances[each], each))
    return {each: chances.get(each, 0.0) for each in (record, *rivals[:_RIVALS])}
