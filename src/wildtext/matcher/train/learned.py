"""What training adds to a matcher, how that answers, and its files."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from wildtext.matcher.compiled.arrays import Floats, Indices
from wildtext.matcher.index.directory import Directory
from wildtext.matcher.index.files import load_arrays, save_arrays
from wildtext.matcher.rerank.answers import MOST_RUNNERS_UP, Policy, answer
from wildtext.matcher.rerank.ranking import Ranking
from wildtext.matcher.results import Result
from wildtext.matcher.text.inputs import correction_key
from wildtext.matcher.train.evidence import closer_look, find_candidates
from wildtext.matcher.train.likeness import Likeness
from wildtext.matcher.train.passes import Pass
from wildtext.matcher.train.ranker import Chances, Ranker
from wildtext.matcher.train.terms import Strings, read_strings

LABELS = pa.schema({"text": pa.string(), "records": pa.list_(pa.int32()), "share": pa.float64()})
_PLAUSIBLE = 0.01

Shortlist = list[tuple[int, float]]  # records with their confidences, surest first


@dataclass(frozen=True)
class Learned:
    likeness: Likeness
    ranker: Ranker
    verifier: Pass
    labels: pa.Table  # of LABELS: the strings that come back as they were labelled
    held_out: pa.Table  # the test strings' answers, for the next training to compare with
    threshold: float
    is_exclusive: bool  # whether a string gets at most one class

    def answers(
        self, strings: Sequence[str], untrained: Ranking, directory: Directory, policy: Policy
    ) -> list[Result]:
        results = []
        for text, shortlist in zip(strings, self.shortlists(strings, untrained), strict=True):
            most, evidence = 1 if self.is_exclusive else None, text
            if (labelled := self._as_labelled(text)) is not None:
                shortlist, most, evidence = labelled, None, "labelled"
            shown = [
                (record, directory.match(record, round(p, 4), evidence)) for record, p in shortlist
            ]
            result = answer(text, shown[:most], directory, policy)
            others = [match for _, match in shown if match not in result.matches]
            results.append(replace(result, candidates=tuple(others[:MOST_RUNNERS_UP])))
        return results

    def shortlists(self, strings: Sequence[str], untrained: Ranking) -> list[Shortlist]:
        queries = read_strings(strings, self.likeness.texts.vocabulary)[0]
        opinions = opinions_of(untrained, len(strings), len(self.likeness.sizes))
        ranking = rank_queries(self.likeness, self.ranker, queries, opinions)
        return shortlists(*ranking, len(strings), self.is_exclusive)

    def _as_labelled(self, text: str) -> Shortlist | None:
        row = self._rows.get(" ".join(text.split()), self._rows.get(correction_key(text)))
        if row is None:
            return None
        confidence = max(self.labels["share"][row].as_py(), self.threshold)
        return [(record, confidence) for record in self.labels["records"][row].as_py()]

    @cached_property
    def _rows(self) -> dict[str, int]:
        """Each labelled string's row, also under its folded form where all its spellings agree."""
        texts, records = (self.labels[name].to_pylist() for name in ("text", "records"))
        folded: dict[str, int] = {}
        disputed = set()
        for row, key in enumerate(map(correction_key, texts)):
            if records[folded.setdefault(key, row)] != records[row]:
                disputed.add(key)
        agreed = {key: row for key, row in folded.items() if key not in disputed}
        return agreed | {text: row for row, text in enumerate(texts)}

    def save(self, folder: Path) -> None:
        folder.mkdir()
        save_arrays(self.likeness, folder / "likeness")
        save_arrays(self.ranker, folder / "ranker")
        save_arrays(self.verifier, folder / "verifier")
        for name, table in (("labels", self.labels), ("held_out", self.held_out)):
            with pa.ipc.new_file(folder / f"{name}.arrow", table.schema) as writer:
                writer.write_table(table)
        rules = {"threshold": self.threshold, "is_exclusive": self.is_exclusive}
        (folder / "rules.json").write_text(json.dumps(rules), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            load_arrays(Likeness, folder / "likeness"),
            load_arrays(Ranker, folder / "ranker"),
            load_arrays(Pass, folder / "verifier"),
            read_arrow(folder / "labels.arrow"),
            read_arrow(folder / "held_out.arrow"),
            **json.loads((folder / "rules.json").read_bytes()),
        )


def read_arrow(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.BufferReader(path.read_bytes())).read_all()


def opinions_of(untrained: Ranking, strings: int, classes: int) -> sparse.csr_array:
    """The shipped trees' confidences, as a matrix of strings by classes."""
    kept, found = untrained.confidence > _PLAUSIBLE, untrained.candidates
    cells = (found.string[kept], found.record[kept])
    return sparse.csr_array((untrained.confidence[kept], cells), (strings, classes))


def rank_queries(
    likeness: Likeness, ranker: Ranker, queries: Strings, untrained: sparse.csr_array
) -> Chances:
    candidates = find_candidates(likeness, queries, untrained)
    return ranker.rank(candidates, closer_look(likeness, queries))


def shortlists(
    string: Indices, record: Indices, chance: Floats, strings: int, is_exclusive: bool
) -> list[Shortlist]:
    chances, order = chance.astype(float), np.lexsort((-chance, string))
    if is_exclusive:
        chances /= np.maximum(np.bincount(string, chances), 1)[string]
    lists: list[Shortlist] = [[] for _ in range(strings)]
    columns = (column[order].tolist() for column in (string, record, chances))
    for number, own, confidence in zip(*columns, strict=True):
        lists[number].append((own, confidence))
    return lists
