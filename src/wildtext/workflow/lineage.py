"""What a node is about to be run with, and whether those inputs belong together."""

from collections.abc import Iterable
from itertools import permutations
from types import UnionType
from typing import Any

from kedro.io import CatalogProtocol
from kedro.pipeline.node import Node
from pydantic_core import to_jsonable_python

from wildtext.common.fingerprint import code_digests
from wildtext.datasets import History, Model, Source
from wildtext.datasets.provenance import Input, Provenance, Recipe
from wildtext.datasets.stored import Stored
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


def planned_provenance(node: Node, catalog: CatalogProtocol) -> Provenance:
    """The node's recipe, and what its outputs inherit from its inputs."""
    sources, training = set(), {}
    for source in datasets_of(Source, node.inputs, catalog).values():
        sources.update(source.locations())
    for dataset in stored(node.inputs, catalog).values():
        sources.update(dataset.provenance.sources)
        if isinstance(dataset, Model):
            training.update(dataset.provenance.training)
    return Provenance(
        recipe=current_recipe(node, catalog), sources=sorted(sources), training=training
    )


def find_mismatch(node: Node, catalog: CatalogProtocol) -> str | None:
    """Why two of the node's required inputs do not belong together, if any do not.

    This is what keeps a model from being scored on a partition that it was not trained on.
    """
    inputs = stored(node.inputs, catalog).items()
    records = {name: dataset.provenance for name, dataset in inputs if not dataset.optional}
    for name, other in permutations(records, 2):
        recipe, other_recipe = records[name].recipe, records[other].recipe
        if recipe.digests.get(other) not in (None, records[other].digest):
            return f"{name} was made from another version of {other}"
        if recipe.node == other_recipe.node and recipe.fingerprint() != other_recipe.fingerprint():
            return f"{name} and {other} come from different runs of {recipe.node}"
    return None


def outdated_options(node: Node, catalog: CatalogProtocol) -> list[str]:
    """The node's optional inputs that were made from data which has changed since."""

    def is_outdated(dataset: Stored) -> bool:
        used = dataset.provenance.recipe.digests
        return any(
            now.provenance.digest != used[name] for name, now in stored(used, catalog).items()
        )

    inputs = stored(node.inputs, catalog).items()
    return [name for name, dataset in inputs if dataset.optional and is_outdated(dataset)]
