"""Compares what made each stored output with what would make it now."""

from collections.abc import Iterable, Mapping
from types import UnionType
from typing import Any

from kedro.io import CatalogProtocol
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node
from pydantic_core import to_jsonable_python

from wildtext.datasets import History, Source
from wildtext.datasets.provenance import Input, Recipe
from wildtext.datasets.stored import Stored
from wildtext.workflow.code import code_digests
from wildtext.workflow.config import flatten
from wildtext.workflow.context import PREFIX


def datasets_of(
    kind: type | UnionType, names: Iterable[str], catalog: CatalogProtocol
) -> dict[str, Any]:
    return {name: dataset for name in names if isinstance(dataset := catalog.get(name), kind)}


def stored(names: Iterable[str], catalog: CatalogProtocol) -> dict[str, Stored]:
    """Those of the named datasets that have a version on disk."""
    return {
        name: found for name, found in datasets_of(Stored, names, catalog).items() if found.exists()
    }


def current_recipe(node: Node, catalog: CatalogProtocol) -> Recipe:
    """What the node would be run with now."""
    parameters = {
        name.removeprefix(PREFIX): catalog[name].load()
        for name in node.inputs
        if name.startswith(PREFIX)
    }
    outside = datasets_of(Source | History, node.inputs, catalog)
    inputs = {name: dataset.state() for name, dataset in outside.items()}
    for name, dataset in stored(node.inputs, catalog).items():
        inputs[name] = Input(version=dataset.path.parent.name, digest=dataset.provenance.digest)
    return Recipe(
        node=node.name,
        parameters=flatten(to_jsonable_python(parameters, inf_nan_mode="strings")),
        inputs=inputs,
        code=code_digests(node.func),
    )


def why_stale(node: Node, catalog: CatalogProtocol) -> list[str]:
    """Why the node's stored outputs are not what it would make now; empty if they are."""
    outputs = stored(node.outputs, catalog)
    if not outputs:
        return ["never run"]
    now = current_recipe(node, catalog)
    reasons = [f"{name} is missing" for name in node.outputs if name not in outputs]
    for dataset in outputs.values():
        then = dataset.provenance.recipe
        if then.node:
            reasons += differences(then, now)
        else:
            reasons.append("an output was saved outside a run")
    return list(dict.fromkeys(reasons))


def stale_nodes(pipeline: Pipeline, catalog: CatalogProtocol) -> dict[str, list[str]]:
    """In running order, the nodes that are stale or follow one that is, with the reasons."""
    found: dict[str, list[str]] = {}
    parents = pipeline.node_dependencies
    for node in pipeline.nodes:
        after = sorted(parent.name for parent in parents[node] if parent.name in found)
        if reasons := why_stale(node, catalog) or [f"follows {name}" for name in after[:1]]:
            found[node.name] = reasons
    return found


def differences(then: Recipe, now: Recipe) -> list[str]:
    edited = _changed_keys(then.code, now.code)
    more = f" and {len(edited) - 1} more" if len(edited) > 1 else ""
    return [
        *(
            f"{key}: {then.parameters.get(key)!r} -> {now.parameters.get(key)!r}"
            for key in _changed_keys(then.settings, now.settings)
        ),
        *(f"{name} changed" for name in _changed_keys(then.digests, now.digests)),
        *(f"the code of {module}{more} changed" for module in edited[:1]),
    ]


def mismatched_inputs(node: Node, catalog: CatalogProtocol) -> dict[str, str]:
    """The node's inputs that do not belong with another of its inputs, and why.

    This is what keeps a model from being scored on a partition that it was not trained on.
    """
    inputs = stored(node.inputs, catalog)
    records = {name: dataset.provenance for name, dataset in inputs.items()}
    mismatched = {}
    for name, record in records.items():
        for other, other_record in records.items():
            used, sibling = record.recipe.inputs.get(other), other_record.recipe
            if used and used.digest != other_record.digest:
                mismatched[name] = f"{name} was made from another version of {other}"
            elif (
                sibling.node == record.recipe.node
                and sibling.fingerprint() != record.recipe.fingerprint()
            ):
                mismatched[name] = f"{name} and {other} come from different runs of {sibling.node}"
    return mismatched


def _changed_keys(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    return sorted(key for key in then.keys() | now.keys() if then.get(key) != now.get(key))
