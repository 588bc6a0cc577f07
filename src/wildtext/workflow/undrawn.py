"""Inputs that a node needs and the graph should not show, such as a folder for checkpoints."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any

from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

# By dataset, the values for the node that is running. The provenance hook loads them.
undrawn_values: ContextVar[dict[str, Any]] = ContextVar("undrawn_values")


def undrawn(function: Callable[..., Any], /, **datasets: str) -> Callable[..., Any]:
    """A node's function that gets these datasets by keyword, without their being its inputs.

    They count in its provenance as inputs do, but do not decide the order of the nodes.
    """

    @wraps(function)
    def supplied(*arguments: Any, **named: Any) -> Any:
        values = undrawn_values.get()
        return function(*arguments, **named, **{key: values[datasets[key]] for key in datasets})

    supplied.undrawn = list(datasets.values())  # type: ignore[attr-defined]
    return supplied


def undrawn_inputs(node: Node) -> list[str]:
    return getattr(node.func, "undrawn", [])


def all_inputs(node: Node) -> list[str]:
    return [*node.inputs, *undrawn_inputs(node)]


def linking_nodes(part: Pipeline, whole: Pipeline) -> set[Node]:
    """What a part of a pipeline lacks for its undrawn inputs to be made before they are read."""
    links: set[Node] = set()
    for node in part.nodes:
        if made := part.all_outputs().intersection(undrawn_inputs(node)):
            links |= {*(whole.from_inputs(*made) & whole.to_nodes(node.name)).nodes}
    return links - {*part.nodes}
