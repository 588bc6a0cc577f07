"""The matcher as users meet it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from wildtext.common.columns import as_texts
from wildtext.common.errors import WildtextError
from wildtext.matcher.index.directory import Directory
from wildtext.matcher.loading import load_artifacts
from wildtext.matcher.migration import read_own_trees
from wildtext.matcher.model.location import default_model_folder
from wildtext.matcher.model.stored import Artifacts, save_artifacts
from wildtext.matcher.rerank.answers import Policy, answers, given
from wildtext.matcher.rerank.shipped import load_trees
from wildtext.matcher.results import Cluster, Match, Result
from wildtext.matcher.search.batches import in_parallel
from wildtext.matcher.search.suggestions import suggest_records
from wildtext.matcher.text.addresses import address
from wildtext.matcher.text.inputs import correction_key, text_column
from wildtext.matcher.text.tokens import MAX_CHARACTERS

DEFAULT_CONFIDENCE = 0.5
HIGH_PRECISION = 0.9  # above this, cross-validated precision barely rises and recall falls fast

Corrections = Mapping[str, Sequence[str]]
Row = tuple[str, str]  # a string, and the address from its other columns


class Matcher:
    """Finds the records of a registry or a list that strings name. Safe across threads."""

    def __init__(self, artifacts: Artifacts) -> None:
        self._artifacts = artifacts
        self._directory = Directory(artifacts.registry, artifacts.ranker.index)
        self._last_corrections: tuple[Corrections, dict[str, list[int]]] = ({}, {})

    @classmethod
    def load(cls, path: Path | str | None = None) -> Self:
        """Open a stored model; without a path, the one that `wildtext fetch ror` built."""
        folder = default_model_folder() if path is None else Path(path)
        return cls(load_artifacts(folder, is_default=path is None))

    @classmethod
    def build(
        cls,
        registry: pa.Table | Path | str | Sequence[pa.Table | Path | str],
        examples: pa.Table | Path | str | None = None,
        trees: Path | str | None = None,
        *,
        encoder: bool = True,
    ) -> Self:
        """Index one or several registries and, if given, a table of labelled strings.

        `trees` is a file from `python -m wildtext.matcher.retrain`, for the package's own.
        With `encoder`, a list of other names than institutions' is also matched by meaning.
        """
        from wildtext.matcher.model.building import build_artifacts
        from wildtext.matcher.model.compiling import compiling_meanwhile

        loaded = read_own_trees(Path(trees)) if trees else load_trees()
        with compiling_meanwhile():
            return cls(build_artifacts(registry, examples, loaded, encoder))

    def save(self, folder: Path | str) -> None:
        """Store the model in a new or empty folder, or in place of another model."""
        save_artifacts(self._artifacts, Path(folder))

    @property
    def summary(self) -> dict[str, int]:
        """How many records, names and examples the model has, and how many examples it left out."""
        return dict(self._artifacts.summary)

    @property
    def threshold(self) -> float:
        """The confidence that a match needs by default. Training chooses its own."""
        trained = self._artifacts.trained
        return DEFAULT_CONFIDENCE if trained is None else trained.threshold

    @property
    def encoder(self) -> str | None:
        """The sentence encoder that this model needs, if any."""
        similarity = self._artifacts.ranker.similarity
        return similarity.encoder.name if similarity and similarity.encoder else None

    @property
    def registry(self) -> pa.Table:
        """Every record, as a row of `wildtext.registry.REGISTRY`."""
        return self._artifacts.registry

    @property
    def ror_release(self) -> str | None:
        """The release of ROR that the model was built from, such as "v2.9", if that is known."""
        return self._artifacts.ror_release

    @property
    def doubted_examples(self) -> pa.Table:
        """The examples left out because their strings plainly name something else."""
        return self._artifacts.doubted_examples

    def match(
        self,
        strings: Iterable[str | None],
        *,
        cities: Iterable[str | None] | None = None,
        countries: Iterable[str | None] | None = None,
        column: str | None = None,
        min_confidence: float | None = None,
        corrections: Corrections | None = None,
        add_parents: bool = False,
        follow_successors: bool = False,
    ) -> list[Result]:
        """One result for each string, in order. None and NaN count as empty.

        `strings` may be a series or a frame, whose `column` is found if it is not named.
        `cities` and `countries` (names or codes) run parallel to it, and count as evidence.
        `corrections` maps a string to the ids that a person chose for it, and always wins.
        """
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise WildtextError(f"the minimum confidence must be from 0 to 1, not {min_confidence}")
        threshold = self.threshold if min_confidence is None else min_confidence
        policy = Policy(threshold, add_parents, follow_successors)
        texts = as_texts(text_column(strings, column))
        rows = list(zip(texts, _addresses(cities, countries, len(texts)), strict=True))
        fixes = self._read_corrections(corrections or {})
        results: dict[Row, Result] = {}
        remaining, trained = [], self._artifacts.trained
        for row in dict.fromkeys(rows):
            text = row[0]
            if fixes and (key := correction_key(text)) in fixes:
                # A person's choice stands even where the record has a successor.
                chosen, kept = (
                    [(n, 1.0) for n in fixes[key]],
                    replace(policy, follow_successors=False),
                )
                results[row] = given(text, chosen, "correction", self._directory, kept)
            elif not text.strip():
                results[row] = Result(text, "empty")
            elif len(text) > MAX_CHARACTERS:
                results[row] = Result(text, "too_long")
            elif trained and (labels := trained.as_labelled(text)) is not None:
                results[row] = given(text, labels, "labelled", self._directory, policy)
            else:
                remaining.append(row)
        batches = in_parallel(partial(self._match_batch, policy=policy), remaining, _length)
        results.update(zip(remaining, chain.from_iterable(batches), strict=True))
        return [results[row] for row in rows]

    def cluster(self, strings: Iterable[str | None]) -> list[Cluster]:
        """Group the strings that match nothing by the entity that they seem to name."""
        from wildtext.matcher.cluster.clustering import cluster_strings

        unmatched = [result.text for result in self.match(strings) if result.status == "none"]
        ranker = self._artifacts.ranker
        return cluster_strings(ranker.trees.pairs, unmatched, ranker.similarity is None)

    def record(self, id: str) -> dict[str, Any]:
        """An institution in the shape of ROR's schema v2; KeyError if the registry lacks it."""
        return self._directory.whole(self._directory.number(id))

    def records(self, ids: Iterable[str]) -> pa.Table:
        """The rows of `registry` for these ids, in order; KeyError if it lacks one."""
        # `take` would copy the whole registry first, since it is stored in chunks.
        rows = [self.registry.slice(self._directory.number(id), 1) for id in ids]
        return pa.concat_tables(rows or [self.registry.slice(0, 0)])

    def resolve(self, identifier: str) -> str | None:
        """The registry's id for a ROR, GRID, ISNI, Wikidata or Funder Registry id, or None."""
        record = self._directory.resolve(identifier)
        return None if record is None else self._directory.match(record, 1.0, identifier).id

    def suggest(self, prefix: str, limit: int = 10) -> list[Match]:
        """Institutions for a name that is being typed, likeliest first, all with confidence 0."""
        found = suggest_records(self._artifacts.ranker.index, prefix[:MAX_CHARACTERS], limit)
        return [self._directory.match(record, 0.0, prefix) for record in found]

    def _match_batch(self, rows: Sequence[Row], policy: Policy) -> list[Result]:
        strings, addresses = zip(*rows, strict=True)
        return answers(self._artifacts.ranker, strings, addresses, self._directory, policy)

    def _read_corrections(self, corrections: Corrections) -> dict[str, list[int]]:
        """Records by tidied text. A server passes the same corrections with every request."""
        last, fixes = self._last_corrections
        if corrections != last:
            fixes = {}
            for text, ids in corrections.items():
                try:
                    listed = [ids] if isinstance(ids, str) else ids
                    fixes[correction_key(text)] = [self._directory.number(id) for id in listed]
                except KeyError as error:
                    raise WildtextError(
                        f"the correction for {text[:80]!r} names {error}, which the registry lacks"
                    ) from error
            self._last_corrections = {text: ids[:] for text, ids in corrections.items()}, fixes
        return fixes


def _length(row: Row) -> int:
    return len(row[0]) + len(row[1])


def _addresses(
    cities: Iterable[str | None] | None, countries: Iterable[str | None] | None, count: int
) -> list[str]:
    if cities is None and countries is None:
        return [""] * count
    columns = [[""] * count if each is None else as_texts(each) for each in (cities, countries)]
    for name, cells in zip(("cities", "countries"), columns, strict=True):
        if len(cells) != count:
            raise WildtextError(f"there are {count:,} strings and {len(cells):,} {name}")
    return list(map(address, *columns))
