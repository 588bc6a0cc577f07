"""Reads conf/, and fills in what every catalog entry would otherwise repeat."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kedro.config import OmegaConfigLoader
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from wildtext.common.errors import WildtextError

SAMPLE = "sample"
_LAYER = re.compile(r"(?:^|/)data/\d\d_(\w+)/")


class ConfigLoader(OmegaConfigLoader):
    """Lays an environment's parameters over `base` key by key, and sets `env` in globals."""

    def __init__(
        self,
        conf_source: str | Path,
        env: str | None = None,
        runtime_params: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        name, folder = _choose_environment(Path(conf_source), env)
        options.update(base_env="base", merge_strategy={"parameters": "soft"})
        super().__init__(conf_source, folder, runtime_params, **options)
        self["globals"] = {**self["globals"], "env": name}

    def __getitem__(self, key: str) -> dict[str, Any]:
        try:
            config = super().__getitem__(key)
        except (OmegaConfBaseException, YAMLError, TypeError, ValueError) as error:
            raise WildtextError(f"cannot read the {key}: {' '.join(str(error).split())}") from error
        if key == "catalog":
            parameters = self["parameters"]
            return {name: _complete(entry, config, parameters) for name, entry in config.items()}
        return config

    def base_parameters(self) -> dict[str, Any]:
        """The parameters before any environment or --params."""
        loader = OmegaConfigLoader(self.conf_source, "base", base_env="base")
        loader["globals"] = self["globals"]
        return loader["parameters"]


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested values under dotted keys, as --params spells them."""
    flat = {}
    for key, value in values.items():
        if isinstance(value, Mapping) and value:
            flat.update(flatten(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def is_within(key: str, group: str) -> bool:
    return key == group or key.startswith(f"{group}.")


def _choose_environment(conf: Path, env: str | None) -> tuple[str, str]:
    """The name that an environment's outputs go under, and its folder in conf/."""
    if env in (None, SAMPLE, "local", "base"):
        return SAMPLE, "local" if env != "base" and (conf / "local").is_dir() else "base"
    if conf.is_dir() and not (conf / env).is_dir():
        known = {folder.name for folder in conf.glob("[!.]*/")} - {"base", "local"} | {SAMPLE}
        raise WildtextError(f"there is no environment {env}; choose {', '.join(sorted(known))}")
    return env, env


def _complete(
    entry: dict[str, Any], catalog: dict[str, Any], parameters: dict[str, Any]
) -> dict[str, Any]:
    entry, layer = dict(entry), None
    if entry.get("type") == "wildtext.datasets.Source":
        entry["location"], layer = _select(parameters, entry["parameter"]), "raw"
    elif entry.get("type") == "wildtext.datasets.History":
        entry["of"] = dict(catalog.get(entry["of"], {}))
    elif found := _LAYER.search(entry.get("filepath", "")):
        layer = None if entry["type"] == "wildtext.datasets.Workspace" else found[1]
    if layer:
        entry.setdefault("metadata", {"kedro-viz": {"layer": layer}})
    return entry


def _select(parameters: Any, key: str) -> Any:
    for part in key.split("."):
        if not isinstance(parameters, dict) or part not in parameters:
            raise WildtextError(f"the catalog needs the parameter {key}, which is not set")
        parameters = parameters[part]
    return parameters
