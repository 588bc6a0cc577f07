"""Kedro checks parameters against the nodes' annotations. This names a mistake in one line."""

import re
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from kedro.framework.context import KedroContext
from kedro.framework.project import pipelines
from kedro.validation.exceptions import ParameterValidationError
from kedro.validation.parameter_validator import ParameterValidator
from pydantic import BaseModel, NonNegativeInt, TypeAdapter, ValidationError

from wildtext.common.errors import WildtextError
from wildtext.corpus.engines.settings import EngineName
from wildtext.workflow.config import ConfigLoader, flatten, is_within, select

PREFIX = "params:"


class _Ungrouped(BaseModel):
    """Kedro checks only the parameters that a node takes as a model."""

    seed: NonNegativeInt = 0
    engine: EngineName = "local"


class Context(KedroContext):
    config_loader: ConfigLoader
    # What sets this run apart from the others of its sweep, if it belongs to one.
    sweep_point: str | None = None

    @cached_property
    def params(self) -> dict[str, Any]:
        """Those of every pipeline, so that all runs are described alike."""
        given, validator = self.config_loader["parameters"], ParameterValidator(dict(pipelines))
        self._refuse_unused(given)
        try:
            ungrouped = _Ungrouped.model_validate(given).model_dump(exclude_unset=True)
            return validator.validate_raw_params(given | ungrouped)
        except ValidationError as error:
            raise self._mistake([], error) from error
        except ParameterValidationError as error:
            # Kedro keeps only the text of pydantic's errors, so the group is checked again.
            group = re.findall(r"Parameter '(.+?)'", str(error))[0]
            model = validator.type_extractor.extract_types_from_pipelines()[group]
            try:
                TypeAdapter(model).validate_python(select(given, group))
            except ValidationError as cause:
                raise self._mistake([group], cause) from error
            raise WildtextError(" ".join(str(error).split())) from error

    def _refuse_unused(self, given: dict[str, Any]) -> None:
        inputs = {name for pipeline in pipelines.values() for name in pipeline.inputs()}
        groups = [name.removeprefix(PREFIX) for name in inputs if name.startswith(PREFIX)]
        groups += [entry.get("parameter", "") for entry in self.config_loader["catalog"].values()]
        unused = [key for key in flatten(given) if not any(is_within(key, g) for g in groups)]
        if unused and (unknown := set(unused) - set(self.config_loader.known_parameters())):
            raise self._unknown(min(unknown))

    def _mistake(self, group: list[str], error: ValidationError) -> WildtextError:
        # A misspelt key also leaves the right one missing, and is the better thing to name.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        key = ".".join([*group, *map(str, problem["loc"])])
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
