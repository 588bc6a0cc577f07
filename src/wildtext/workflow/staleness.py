"""Compares what made each stored output with what would make it now."""

from collections.abc import Mapping
from typing import Any

from kedro.io import CatalogProtocol
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from wildtext.datasets.provenance import Recipe
from wildtext.workflow.lineage import current_recipe, stored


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
            reasons += _differences(then, now)
        else:
            reasons.append("an output was saved outside a run")
    return list(dict.fromkeys(reasons))


def stale_nodes(pipeline: Pipeline, catalog: CatalogProtocol) -> dict[str, list[str]]:
    """Stage by stage, the nodes that are stale or follow one that is, with the reasons."""
    found: dict[str, list[str]] = {}
    parents = pipeline.node_dependencies
    for node in pipeline.nodes:
        after = sorted(parent.name for parent in parents[node] if parent.name in found)
        if reasons := why_stale(node, catalog) or [f"follows {name}" for name in after[:1]]:
            found[node.name] = reasons
    stages = list(dict.fromkeys(name.rpartition(".")[0] for name in found))
    return dict(sorted(found.items(), key=lambda item: stages.index(item[0].rpartition(".")[0])))


def _differences(then: Recipe, now: Recipe) -> list[str]:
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


def _changed_keys(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    return sorted(key for key in then.keys() | now.keys() if then.get(key) != now.get(key))
