"""A node's parameters, inputs and code, and whether those inputs belong together."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import permutations
from types import UnionType
from typing import Any

from kedro.framework.project import settings
from kedro.io import CatalogProtocol, MemoryDataset
from kedro.pipeline.node import Node
from pydantic_core import to_jsonable_python

from wildtext.common.fingerprint import code_digests
from wildtext.datasets import History, Model, Source, Workspace
from wildtext.datasets.plain import PlainFile
from wildtext.datasets.provenance import Input, Provenance, Recipe
from wildtext.datasets.stored import Stored
from wildtext.workflow.config import flatten
from wildtext.workflow.graph import PREFIX, is_parameter, maker_of
from wildtext.workflow.secrets import without_secrets

# The state of an input with no digest, such as a database's table.
UNWATCHED = Input(version="", digest="")


def datasets_of(
    kind: type | UnionType, names: Iterable[str], catalog: CatalogProtocol
) -> dict[str, Any]:
    return {name: dataset for name in names if isinstance(dataset := catalog.get(name), kind)}


def entry_of(name: str, catalog: Any) -> dict[str, Any]:
    return catalog.config_resolver.resolve_pattern(name)


def in_memory(name: str, catalog: CatalogProtocol) -> bool:
    return isinstance(catalog.get(name), MemoryDataset | None)


def on_disk(name: str, catalog: CatalogProtocol) -> Stored | PlainFile | None:
    """The dataset as something with a version and a provenance, if it is of such a kind."""
    dataset = catalog.get(name)
    if isinstance(dataset, Source | History | Workspace | MemoryDataset | None):
        return None
    if isinstance(dataset, Stored):
        return dataset
    return PlainFile.of(dataset, entry_of(name, catalog))


def stored(names: Iterable[str], catalog: CatalogProtocol) -> dict[str, Stored | PlainFile]:
    """Those of the named datasets that have a version on disk."""
    return {name: found for name in names if (found := on_disk(name, catalog)) and found.exists()}


def parameters_of(node: Node, catalog: CatalogProtocol) -> dict[str, Any]:
    """The node's parameters and those that name its sources, flat, with defaults filled in."""
    values = {
        source.parameter: source.location
        for source in datasets_of(Source, node.inputs, catalog).values()
    }
    for name in node.inputs:
        if is_parameter(name) and name in catalog:
            value = catalog.load(name)
            values |= value if name == "parameters" else {name.removeprefix(PREFIX): value}
    flat = flatten(to_jsonable_python(values, inf_nan_mode="strings"))
    return without_secrets({key: value for key, value in flat.items() if value != {}})


def current_recipe(node: Node, catalog: CatalogProtocol) -> Recipe:
    """What the node would be run with now."""
    states = {name: _state(name, catalog) for name in node.inputs if not is_parameter(name)}
    return Recipe(
        node=node.name,
        parameters=parameters_of(node, catalog),
        inputs={name: state for name, state in states.items() if state},
        code={k: v for code in _code_of(node, catalog) for k, v in code_digests(code).items()},
    )


def own_hooks() -> list[object]:
    ours = "wildtext.workflow."
    return [hook for hook in settings.HOOKS if not type(hook).__module__.startswith(ours)]


def _code_of(node: Node, catalog: CatalogProtocol) -> Iterator[Callable | str]:
    """The node's function, and the code that reaches it other than through its imports."""
    yield node.func
    for model in datasets_of(Model, [*node.inputs, *node.outputs], catalog).values():
        yield model.model.rpartition(".")[0]
    for name in filter(is_parameter, node.inputs):
        yield from getattr(name in catalog and catalog.load(name), "named_code", ())
    for hook in own_hooks():
        # By returning a value, this hook replaces a node's inputs. Any other only watches.
        before = getattr(hook, "before_node_run", None)
        if before and re.search(r"\breturn +(?!None\b)\S", inspect.getsource(before)):
            yield before


def planned_provenance(node: Node, catalog: CatalogProtocol) -> Provenance:
    """The node's recipe, and what its outputs inherit from its inputs."""
    planned = Provenance(recipe=current_recipe(node, catalog))
    sources = set()
    for source in datasets_of(Source, node.inputs, catalog).values():
        sources.update(source.locations())
    for name in node.inputs:
        if found := stored([name], catalog).get(name):
            record = found.provenance
        elif in_memory(name, catalog) and (maker := maker_of(name)):
            record = planned_provenance(maker, catalog)
        else:
            continue
        sources.update(record.sources)
        if not (found and found.optional):
            planned.upstream = record.settings | planned.upstream
        if isinstance(found, Model):
            planned.training |= record.training
    planned.sources = sorted(sources)
    return planned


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

    def is_outdated(dataset: Stored | PlainFile) -> bool:
        used = dataset.provenance.recipe.digests
        return any(
            now.provenance.digest != used[name] for name, now in stored(used, catalog).items()
        )

    inputs = stored(node.inputs, catalog).items()
    return [name for name, dataset in inputs if dataset.optional and is_outdated(dataset)]


def _state(name: str, catalog: CatalogProtocol) -> Input | None:
    dataset = catalog.get(name)
    if isinstance(dataset, Workspace):
        return None
    if isinstance(dataset, Source | History):
        return dataset.state()
    if found := on_disk(name, catalog):
        if not found.exists():
            return None
        return Input(version=found.version, digest=found.provenance.digest)
    if in_memory(name, catalog) and (maker := maker_of(name)):
        recipe = current_recipe(maker, catalog)
        if UNWATCHED not in recipe.inputs.values():
            return Input(version="in memory", digest=recipe.fingerprint())
    return UNWATCHED
