"""Assemble a matcher's artifacts from registries and examples."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from wildtext.common.errors import WildtextError
from wildtext.matcher.index.build import IndexBuilder
from wildtext.matcher.index.schema import Kind
from wildtext.matcher.index.sources import example_pairs
from wildtext.matcher.model.doubts import doubt_examples
from wildtext.matcher.model.indexing import Indexer
from wildtext.matcher.model.stored import DOUBTED, Artifacts
from wildtext.matcher.rerank.shipped import Trees
from wildtext.registry import read_registry
from wildtext.registry.labelled import LABELLED, read_labelled, with_registry_ids

Source: TypeAlias = pa.Table | Path | str

_RELEASE = re.compile(r"(v\d+(?:\.\d+)+(?:-\d{4}-\d\d-\d\d)?).*ror-data")


def build_artifacts(
    registry: Source | Sequence[Source],
    examples: Source | None,
    trees: Trees,
    use_encoder: bool,
) -> Artifacts:
    sources = [registry] if isinstance(registry, Source) else list(registry)
    labelled = read_labelled(examples) if isinstance(examples, Path | str) else examples
    labelled = LABELLED.empty_table() if labelled is None else labelled
    release = next(filter(None, map(_ror_release, sources)), None)
    records = _combine(sources)
    labelled = with_registry_ids(labelled.select(["text", "ids"]), records)
    indexer = Indexer.for_list(records, example_pairs(records, labelled), trees, use_encoder)
    return replace(index_artifacts(records, labelled, indexer, True), ror_release=release)


def _combine(sources: list[Source]) -> pa.Table:
    if not sources:
        raise WildtextError("a matcher needs at least one registry")
    tables = [each if isinstance(each, pa.Table) else read_registry(each) for each in sources]
    registry = pa.concat_tables(tables)
    counts = pc.value_counts(registry["id"])
    if repeated := counts.field("values").filter(pc.greater(counts.field("counts"), 1)).to_pylist():
        raise WildtextError(
            f"the registries hold {repeated[0]} twice; give your own units ids of their own, "
            "and further names of a record as examples"
        )
    return registry


def _ror_release(source: Source) -> str | None:
    """ROR names its dumps, and the files inside them, like "v2.9-2026-06-23-ror-data.zip"."""
    if isinstance(source, pa.Table):
        return None
    names = [Path(source).name]
    if zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            names = archive.namelist() + names
    return next((found[1] for found in map(_RELEASE.search, names) if found), None)


def index_artifacts(
    registry: pa.Table, examples: pa.Table, indexer: Indexer, with_doubts: bool
) -> Artifacts:
    """`with_doubts` leaves out the examples whose strings plainly name something else."""
    ids = pc.list_flatten(examples["ids"])
    known = pc.is_in(ids, registry["id"].combine_chunks())
    if len(ids) and not pc.any(known).as_py():
        raise WildtextError(
            f"no id of the examples is in the registry: they have {ids[0]}, "
            f"and it has {registry['id'][0]}"
        )
    builder, pairs = IndexBuilder(registry), example_pairs(registry, examples)
    trusted, doubted = pairs, pa.Table.from_batches([], DOUBTED)
    if with_doubts and len(pairs):
        trusted, doubted = doubt_examples(registry, pairs, indexer.index(builder, pairs[:0]))
    ranker = indexer.index(builder, trusted)
    unknown = len(ids) - len(ids.filter(known))
    summary = {
        "records": len(registry),
        "names": int((ranker.index.names["kind"] <= Kind.LEARNED).sum()),
        "examples": len(trusted),
        "examples_doubted": len(doubted),
        "examples_unknown_id": unknown,
        "examples_repeated_or_too_long": len(ids) - unknown - len(pairs),
        "examples_without_id": len(examples)
        - len(pc.unique(pc.list_parent_indices(examples["ids"]))),
    }
    return Artifacts(registry, examples, ranker, summary, doubted_examples=doubted)
