"""The matcher as users meet it."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from wildtext.common.errors import WildtextError
from wildtext.matcher.choose.answers import Policy, answers, corrected
from wildtext.matcher.choose.ranking import rank
from wildtext.matcher.choose.shipped import load_trees
from wildtext.matcher.index.directory import Directory
from wildtext.matcher.model import stored
from wildtext.matcher.model.location import default_model_folder
from wildtext.matcher.results import Cluster, Match, Result
from wildtext.matcher.search.batches import in_parallel
from wildtext.matcher.search.suggestions import suggest_records
from wildtext.matcher.text.tokens import MAX_CHARACTERS

DEFAULT_CONFIDENCE = 0.5
HIGH_PRECISION = 0.9  # above this, cross-validated precision barely rises and recall falls fast

_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")

Corrections = Mapping[str, Sequence[str]]


class Matcher:
    """Finds the institutions of a registry that affiliation strings name. Safe across threads."""

    def __init__(self, parts: stored.Parts) -> None:
        self._parts = parts
        self._directory = Directory(parts.registry, parts.index)
        self._last_corrections: tuple[Corrections, dict[str, list[int]]] = ({}, {})

    @classmethod
    def load(cls, path: Path | str | None = None) -> Self:
        """Open a stored model; without a path, the one that `wildtext fetch ror` built."""
        folder = default_model_folder() if path is None else Path(path)
        return cls(stored.load_parts(folder, is_default=path is None))

    @classmethod
    def build(
        cls, registry: pa.Table | Path | str, examples: pa.Table | Path | str | None = None
    ) -> Self:
        """Index a registry file and, if given, a table of labelled strings."""
        from wildtext.matcher.model.building import build_parts

        return cls(build_parts(registry, examples, load_trees()))

    def save(self, folder: Path | str) -> None:
        """Store the model in a new or empty folder, or in place of another model."""
        stored.save_parts(self._parts, Path(folder))

    @property
    def summary(self) -> dict[str, int]:
        """How many records, names and examples the model has, and how many examples it left out."""
        return dict(self._parts.summary)

    def match(
        self,
        strings: Iterable[str | None],
        *,
        min_confidence: float | None = None,
        corrections: Corrections | None = None,
        add_parents: bool = False,
        follow_successors: bool = False,
    ) -> list[Result]:
        """One result for each string, in order. None and NaN count as empty.

        `corrections` maps a string to the ids that a person chose for it, and always wins.
        """
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise WildtextError(f"the minimum confidence must be from 0 to 1, not {min_confidence}")
        threshold = DEFAULT_CONFIDENCE if min_confidence is None else min_confidence
        policy = Policy(threshold, add_parents, follow_successors)
        texts = _as_texts(strings)
        fixes = self._read_corrections(corrections or {})
        results: dict[str, Result] = {}
        for text in dict.fromkeys(texts):
            if fixes and _tidy(text) in fixes:
                results[text] = corrected(text, fixes[_tidy(text)], self._directory, policy)
            elif not text.strip():
                results[text] = Result(text, "empty")
            elif len(text) > MAX_CHARACTERS:
                results[text] = Result(text, "too_long")
        remaining = [text for text in dict.fromkeys(texts) if text not in results]
        for batch in in_parallel(partial(self._match_batch, policy=policy), remaining):
            results.update((result.text, result) for result in batch)
        return [results[text] for text in texts]

    def cluster(self, strings: Iterable[str | None]) -> list[Cluster]:
        """Group the strings that match nothing by the institution they seem to name."""
        from wildtext.matcher.cluster.clustering import cluster_strings

        unmatched = [result.text for result in self.match(strings) if result.status == "none"]
        return cluster_strings(self._parts.index, self._parts.trees, unmatched)

    def record(self, id: str) -> dict[str, Any]:
        """An institution in the shape of ROR's schema v2; KeyError if the registry lacks it."""
        return self._directory.whole(self._directory.number(id))

    def suggest(self, prefix: str, limit: int = 10) -> list[Match]:
        """Institutions for a name that is being typed, likeliest first, all with confidence 0."""
        found = suggest_records(self._parts.index, prefix[:MAX_CHARACTERS], limit)
        return [self._directory.match(record, 0.0, prefix) for record in found]

    def _match_batch(self, strings: Sequence[str], policy: Policy) -> list[Result]:
        ranking = rank(self._parts.index, self._parts.trees.chooser, strings)
        return answers(strings, ranking, self._directory, policy)

    def _read_corrections(self, corrections: Corrections) -> dict[str, list[int]]:
        """Records by tidied text. A server passes the same corrections with every request."""
        last, fixes = self._last_corrections
        if corrections != last:
            fixes = {}
            for text, ids in corrections.items():
                try:
                    listed = [ids] if isinstance(ids, str) else ids
                    fixes[_tidy(text)] = [self._directory.number(id) for id in listed]
                except KeyError as error:
                    raise WildtextError(
                        f"the correction for {text[:80]!r} names {error}, which the registry lacks"
                    ) from error
            self._last_corrections = {text: ids[:] for text, ids in corrections.items()}, fixes
        return fixes


def _tidy(text: str) -> str:
    """What stays of a string when a spreadsheet or an editor has been at it."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_STRAIGHT).casefold().split())


def _as_texts(strings: Iterable[Any]) -> list[str]:
    if isinstance(strings, str):
        raise WildtextError("match takes a list of strings; for one, write match([text])")
    return [text if isinstance(text, str) else _as_text(text) for text in strings]


def _as_text(cell: Any) -> str:
    missing = cell is None or str(cell) in ("nan", "<NA>", "NaT")
    return "" if missing else str(cell)
