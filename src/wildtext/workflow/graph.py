"""Lookups in the graph of all the project's pipelines."""

from kedro.framework.project import pipelines
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from wildtext.common.errors import WildtextError

DEFAULT = "__default__"
PREFIX = "params:"


def find_pipeline(name: str) -> Pipeline:
    if name not in pipelines:
        known = [known for known in pipelines if known != DEFAULT]
        raise WildtextError(f"there is no pipeline {name}; choose {', '.join(known)}")
    return pipelines[name]


def all_nodes() -> set[Node]:
    return {node for pipeline in pipelines.values() for node in pipeline.nodes}


def all_outputs() -> list[str]:
    return sorted({name for node in all_nodes() for name in node.outputs})


def maker_of(dataset: str) -> Node | None:
    return next((node for node in all_nodes() if dataset in node.outputs), None)


def upstream_stages(pipeline: Pipeline) -> Pipeline:
    """The stages of the default pipeline that lead to this one's inputs."""
    default = pipelines[DEFAULT]
    inputs = pipeline.inputs() & default.all_outputs()
    stages = {node.namespace for node in default.to_outputs(*inputs).nodes} if inputs else set()
    return Pipeline([node for node in default.nodes if node.namespace in stages])


def ancestry(dataset: str) -> list[Node]:
    """The nodes that lead to a dataset. For a report, these leave out the optional baselines."""
    default = pipelines[DEFAULT]
    graph = default if dataset in default.all_outputs() else Pipeline(all_nodes())
    return graph.to_outputs(dataset).nodes if dataset in graph.all_outputs() else []


def family(pipeline: Pipeline) -> Pipeline:
    """All the nodes that are tied to a pipeline's by data, such as the baselines to `lotinsts`."""
    nodes, others = set(pipeline.nodes), all_nodes()
    while True:
        data = {name for node in nodes for name in (*node.inputs, *node.outputs)}
        data = {name for name in data if not is_parameter(name)}
        tied = {node for node in others - nodes if data & {*node.inputs, *node.outputs}}
        if not tied:
            return Pipeline(nodes)
        nodes |= tied


def is_parameter(name: str) -> bool:
    return name.startswith(PREFIX) or name == "parameters"
