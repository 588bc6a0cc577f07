"""Assemble a matcher's parts from a registry and examples."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from wildtext.common.errors import WildtextError
from wildtext.matcher.choose.shipped import Trees
from wildtext.matcher.index.build import build_index
from wildtext.matcher.index.sources import example_pairs
from wildtext.matcher.model.stored import Parts
from wildtext.registry import read_registry
from wildtext.registry.labelled import LABELLED, read_labelled


def build_parts(
    registry: pa.Table | Path | str, examples: pa.Table | Path | str | None, trees: Trees
) -> Parts:
    labelled = read_labelled(examples) if isinstance(examples, Path | str) else examples
    records = read_registry(registry) if isinstance(registry, Path | str) else registry
    return _build(records, LABELLED.empty_table() if labelled is None else labelled, trees)


def _build(registry: pa.Table, examples: pa.Table, trees: Trees) -> Parts:
    examples = examples.select(["text", "ids"])
    ids = pc.list_flatten(examples["ids"])
    known = pc.is_in(ids, registry["id"].combine_chunks())
    if len(ids) and not pc.any(known).as_py():
        raise WildtextError(
            f"no id of the examples is in the registry: they have {ids[0]}, "
            f"and it has {registry['id'][0]}"
        )
    pairs = example_pairs(registry, examples)
    index = build_index(registry, pairs)
    unknown = len(ids) - len(ids.filter(known))
    summary = {
        "records": len(registry),
        "names": len(index.names),
        "examples": len(pairs),
        "examples_unknown_id": unknown,
        "examples_repeated_or_too_long": len(ids) - unknown - len(pairs),
        "examples_without_id": len(examples)
        - len(pc.unique(pc.list_parent_indices(examples["ids"]))),
    }
    return Parts(registry, examples, index, trees, summary)
