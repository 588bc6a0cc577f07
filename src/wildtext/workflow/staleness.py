"""Compares what made each stored output with what would make it now, and reruns what differs."""

import logging
from collections.abc import Mapping
from typing import Any

from kedro.io import CatalogProtocol
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node
from kedro.runner import SequentialRunner

from wildtext.datasets.provenance import Recipe
from wildtext.workflow.graph import all_nodes
from wildtext.workflow.lineage import UNWATCHED, current_recipe, in_memory, on_disk, stored

logger = logging.getLogger(__name__)


class StaleRunner(SequentialRunner):
    """Checks each node just before it would run, so unchanged outputs stop a rerun spreading."""

    def run(  # type: ignore[override]
        self, pipeline: Pipeline, catalog: CatalogProtocol, hook_manager: Any, **options: Any
    ) -> dict[str, Any]:
        ran: list[Node] = []

        def run_node(node: Node) -> None:
            for parent in sorted(pipeline.node_dependencies[node]):
                handed = (name for name in parent.outputs if name in node.inputs)
                if parent not in ran and any(in_memory(name, catalog) for name in handed):
                    run_node(parent)
            SequentialRunner().run(Pipeline([node]), catalog, hook_manager, **options)
            ran.append(node)

        for node in pipeline.nodes:
            if self.must_run(node, catalog):
                run_node(node)
        logger.info("Reran %d of %d nodes.", len(ran), len(pipeline.nodes))
        return {name: catalog.get(name) for name in pipeline.outputs()}

    def must_run(self, node: Node, catalog: CatalogProtocol) -> bool:
        return bool(why_stale(node, catalog))


def why_stale(
    node: Node, catalog: CatalogProtocol, parameters: Mapping[str, Any] | None = None
) -> list[str]:
    """Why the node's stored outputs are not what it would make now; empty if they are.

    `parameters`, flat, stand in for the catalog's.
    """
    kept = [name for name in node.outputs if not in_memory(name, catalog)]
    if not kept:
        # Its in-memory outputs count in the fingerprints of the nodes that take them.
        feeds = any(name in other.inputs for other in all_nodes() for name in node.outputs)
        return [] if feeds else ["keeps no output"]
    if unwatched := [name for name in kept if not on_disk(name, catalog)]:
        return [f"{name} cannot be watched" for name in unwatched]
    outputs = stored(kept, catalog)
    if not outputs:
        return ["never run"]
    now = current_recipe(node, catalog)
    now.parameters |= {
        key: value for key, value in (parameters or {}).items() if key in now.settings
    }
    reasons = [f"{name} is missing" for name in kept if name not in outputs]
    reasons += [f"{name} cannot be watched" for name in now.inputs if now.inputs[name] == UNWATCHED]
    for name, dataset in outputs.items():
        then = dataset.provenance.recipe
        reasons += _differences(then, now) if then.node else [f"{name} was saved outside a run"]
    return list(dict.fromkeys(reasons))


def stale_nodes(pipeline: Pipeline, catalog: CatalogProtocol) -> dict[str, list[str]]:
    """Stage by stage, the nodes that are stale or follow one that is, with the reasons."""
    found: dict[str, list[str]] = {}
    parents = pipeline.node_dependencies
    for node in pipeline.nodes:
        after = sorted(parent.name for parent in parents[node] if parent.name in found)
        if reasons := why_stale(node, catalog) or [f"follows {name}" for name in after[:1]]:
            found[node.name] = reasons
    ends = {name.rpartition(".")[0]: place for place, name in enumerate(found)}
    return dict(sorted(found.items(), key=lambda item: ends[item[0].rpartition(".")[0]]))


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
