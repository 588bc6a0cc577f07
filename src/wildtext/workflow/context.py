"""Checks each parameter, before anything runs, against the annotation of its node's argument."""

import inspect
from collections.abc import Iterable, Iterator
from copy import deepcopy
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from kedro.framework.context import KedroContext
from kedro.framework.project import pipelines
from kedro.pipeline.node import Node
from pydantic import TypeAdapter, ValidationError

from wildtext.common.errors import WildtextError
from wildtext.workflow.config import ConfigLoader, flatten, is_within

PREFIX = "params:"


class Context(KedroContext):
    config_loader: ConfigLoader

    @property
    def params(self) -> dict[str, Any]:
        return self._checked_parameters

    @cached_property
    def _checked_parameters(self) -> dict[str, Any]:
        nodes = {node for pipeline in pipelines.values() for node in pipeline.nodes}
        types = {key: kind for node in sorted(nodes) for key, kind in _parameter_types(node)}
        sources = [entry.get("parameter") for entry in self.config_loader["catalog"].values()]
        return check_parameters(
            self.config_loader["parameters"],
            types | dict.fromkeys(filter(None, sources), Any),
            known=flatten(self.config_loader.base_parameters()),
        )


def check_parameters(
    parameters: dict[str, Any], types: dict[str, Any], known: Iterable[str]
) -> dict[str, Any]:
    """Give each group in `types` its type, and refuse a key that is in no group and not `known`."""
    known = list(known)
    for key in flatten(parameters):
        if key not in known and not any(is_within(key, group) for group in types):
            raise _unknown(key, known)
    checked = deepcopy(parameters)
    for key in sorted(types):
        *parents, name = key.split(".")
        group: Any = checked
        for parent in parents:
            group = group.get(parent) if isinstance(group, dict) else None
        # Where the group is already a model, its own fields have been checked.
        if isinstance(group, dict) and name in group:
            group[name] = _validate(key, group[name], types[key], known)
    return checked


def _parameter_types(node: Node) -> Iterator[tuple[str, Any]]:
    arguments = inspect.signature(node.func).parameters.values()
    for name, argument in zip(node.inputs, arguments, strict=False):
        if name.startswith(PREFIX):
            untyped = argument.annotation is argument.empty
            yield name.removeprefix(PREFIX), Any if untyped else argument.annotation


def _validate(key: str, value: Any, kind: Any, known: list[str]) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and is the better thing to name.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        where = ".".join([key, *map(str, problem["loc"])])
        if problem["type"] == "extra_forbidden":
            raise _unknown(where, known) from error
        given = "" if isinstance(problem["input"], dict) else f" is {problem['input']!r}"
        reason = problem["msg"].removeprefix("Value error, ")
        raise WildtextError(f"parameter {where}{given}: {reason[0].lower()}{reason[1:]}") from error


def _unknown(key: str, known: list[str]) -> WildtextError:
    others = [name for name in known if name != key]
    close = get_close_matches(key, others, n=1, cutoff=0.75) or [
        name for name in others if name.endswith(f".{key}")
    ]
    hint = f"; did you mean {close[0]}?" if close else "; the parameters are in conf/base/"
    return WildtextError(f"unknown parameter {key}{hint}")
