"""Checks every pipeline's parameters against the nodes' annotations, and names a mistake."""

from difflib import get_close_matches
from functools import cached_property
from typing import Any

from kedro.framework.context import KedroContext
from kedro.framework.project import pipelines
from kedro.validation import TypeExtractor
from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from wildtext.common.errors import WildtextError
from wildtext.corpus.engines.settings import EngineName
from wildtext.workflow.config import ConfigLoader, flatten, is_within
from wildtext.workflow.graph import PREFIX, all_nodes

# Kedro finds only the types of parameters that a node takes as a model.
_SCALARS: dict[str, Any] = {
    "seed": NonNegativeInt,
    "training_seed": NonNegativeInt | None,
    "engine": EngineName,
}


class Context(KedroContext):
    config_loader: ConfigLoader
    # What sets this run apart from the others of its sweep, if it belongs to one.
    sweep_point: str | None = None

    @cached_property
    def params(self) -> dict[str, Any]:
        """Those of every pipeline, so that all runs are described alike."""
        values = self.config_loader["parameters"]
        self._refuse_unused(values)
        types = _SCALARS | TypeExtractor(dict(pipelines)).extract_types_from_pipelines()
        for key in sorted(types, reverse=True):  # a group's members before the group
            *parents, name = [key] if key in values else key.split(".")
            group = values
            for parent in parents:
                group = group[parent] if isinstance(group.get(parent), dict) else {}
            try:
                if name in group:
                    group[name] = TypeAdapter(types[key]).validate_python(group[name])
            except ValidationError as error:
                raise self._mistake(key, error) from error
        if values.get("training_seed", 0) is None:
            values["training_seed"] = values["seed"]
        return values

    def _refuse_unused(self, values: dict[str, Any]) -> None:
        inputs = {name for node in all_nodes() for name in node.inputs}
        groups = [name.removeprefix(PREFIX) for name in inputs if name.startswith(PREFIX)]
        groups += [entry.get("parameter", "") for entry in self.config_loader["catalog"].values()]
        unused = [key for key in flatten(values) if not any(is_within(key, g) for g in groups)]
        if unused and (unknown := set(unused) - set(self.config_loader.known_parameters())):
            raise self._unknown(min(unknown))

    def _mistake(self, group: str, error: ValidationError) -> WildtextError:
        # A misspelt key also leaves the right one missing, and is the better thing to name.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        key = ".".join([group, *map(str, problem["loc"])])
        if problem["type"] == "extra_forbidden":
            return self._unknown(key)
        given = "" if isinstance(problem["input"], dict) else f" is {problem['input']!r}"
        reason = problem["msg"].removeprefix("Value error, ")
        return WildtextError(f"parameter {key}{given}: {reason[0].lower()}{reason[1:]}")

    def _unknown(self, key: str) -> WildtextError:
        others = [name for name in self.config_loader.known_parameters() if name != key]
        close = get_close_matches(key, others, n=1, cutoff=0.75) or [
            name for name in others if name.endswith(f".{key}")
        ]
        hint = f"; did you mean {close[0]}?" if close else "; the parameters are in conf/base/"
        return WildtextError(f"unknown parameter {key}{hint}")
