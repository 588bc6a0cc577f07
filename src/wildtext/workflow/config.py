"""Reads conf/ over the packaged one, and fills in what every catalog entry would repeat."""

import re
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from kedro.config import AbstractConfigLoader, MissingConfigException, OmegaConfigLoader
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from wildtext.common.errors import WildtextError
from wildtext.workflow import project

# Kedro's own call to OmegaConf, about which a user can do nothing.
warnings.filterwarnings("ignore", r"register_new_resolver\(\) is deprecated")

SAMPLE = "sample"
_DATA_LAYER = re.compile(r"(?:^|/)data/\d\d_(\w+)/")

Folder = tuple[str, str]  # a conf/ and the name of an environment in it


class ConfigLoader(AbstractConfigLoader):
    """Lays each folder over the last: parameters key by key, and the catalog entry by entry.

    The packaged conf/ lies beneath the project's, so that an older copy lacks nothing. An
    environment lies over the one that its globals.yml `extends`, or else over `base`.
    """

    def __init__(
        self,
        conf_source: str | Path,
        env: str | None = None,
        runtime_params: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(str(conf_source), env or "local", runtime_params)
        self._options = options
        # Kedro would read brackets in the project's path as a pattern, and find no file.
        self._copies = {
            conf: shutil.copytree(conf, self._temporary_folder(), dirs_exist_ok=True)
            for conf in (str(conf_source), str(project.PACKAGED_CONF))
            if "[" in conf and Path(conf).is_dir()
        }
        # The <env> in data/<layer>/<env>/.
        self.environment = SAMPLE if self.env in (SAMPLE, "local", "base") else str(self.env)
        self._folders = self._find_folders("local" if self.env == SAMPLE else str(self.env))
        self["globals"] = {**self._merged("globals"), "env": self.environment}

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key not in self.data:
            self[key] = self._catalog() if key == "catalog" else self._merged(key)
        return deepcopy(self.data[key])

    def known_parameters(self) -> list[str]:
        """The keys in conf/base, before any environment or --params."""
        bases = (folder for folder in self._folders if folder[1] == "base")
        return [key for base in bases for key in flatten(self._read(base, "parameters", {}))]

    def _temporary_folder(self) -> str:
        folder = tempfile.mkdtemp()
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder

    def _find_folders(self, env: str) -> list[Folder]:
        own, packaged = str(self.conf_source), str(project.PACKAGED_CONF)
        beneath: list[Folder] = []
        above = [(own, env)] if env in ("base", "local") else []
        while env not in ("base", "local", *(name for _, name in above)):
            copies = list(filter(self._exists, [(packaged, env), (own, env)]))
            if not copies:
                known = {
                    path.name for conf in (own, packaged) for path in Path(conf).glob("[!._]*/")
                }
                choices = ", ".join(sorted(known - {"base", "local"} | {SAMPLE}))
                raise WildtextError(f"there is no environment {env}; choose {choices}")
            # The project's own copy decides. The packaged one only adds what that lacks.
            beneath, above = copies[:-1] + beneath, copies[-1:] + above
            env = self._read(copies[-1], "globals", {}).get("extends", "base")
        folders = [(packaged, "base"), *beneath, (own, "base"), *above]
        return list(
            filter(self._exists, folders[-len(above) - 1 :] if own == packaged else folders)
        )

    def _exists(self, folder: Folder) -> bool:
        try:
            self._read(folder, "globals", {})
        except MissingConfigException:
            return False
        return True

    def _read(self, folder: Folder, key: str, overrides: dict[str, Any]) -> dict[str, Any]:
        conf, env = folder
        try:
            options = {**self._options, "base_env": env}
            loader = OmegaConfigLoader(self._copies.get(conf, conf), env, overrides, **options)
            if "globals" in self.data:
                loader["globals"] = self.data["globals"]
            return loader[key]
        except (OmegaConfBaseException, YAMLError, TypeError, ValueError) as error:
            raise WildtextError(f"cannot read the {key}: {' '.join(str(error).split())}") from error

    def _merged(self, key: str) -> dict[str, Any]:
        layers = [self._read(folder, key, self.runtime_params) for folder in self._folders]
        if key != "parameters":
            return {name: value for layer in layers for name, value in layer.items()}
        try:
            return OmegaConf.to_container(OmegaConf.unsafe_merge(*layers))  # type: ignore[return-value]
        except (OmegaConfBaseException, TypeError) as error:
            raise WildtextError(f"cannot read the {key}: {' '.join(str(error).split())}") from error

    def _catalog(self) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for folder in self._folders:
            for name, entry in self._read(folder, "catalog", self.runtime_params).items():
                if not isinstance(entry, dict):
                    raise WildtextError(f"the catalog's entry {name} has no type")
                # A later folder replaces the entry, but only adds to its metadata.
                about = entries.get(name, {}).get("metadata", {}) | (entry.get("metadata") or {})
                entries[name] = {**entry, "metadata": about} if about else entry
        parameters = self["parameters"]
        return {name: _complete(entry, entries, parameters) for name, entry in entries.items()}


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


def _complete(
    entry: dict[str, Any], catalog: dict[str, Any], parameters: dict[str, Any]
) -> dict[str, Any]:
    entry, layer = dict(entry), None
    if entry.get("type") == "wildtext.datasets.Source":
        entry["location"], layer = select(parameters, entry["parameter"]), "raw"
    elif entry.get("type") == "wildtext.datasets.History":
        entry["of"] = dict(catalog.get(entry["of"], {}))
    elif found := _DATA_LAYER.search(entry.get("filepath", "")):
        layer = None if entry.get("type") == "wildtext.datasets.Workspace" else found[1]
    if layer:
        about = entry.get("metadata") or {}
        entry["metadata"] = {**about, "kedro-viz": {"layer": layer, **about.get("kedro-viz", {})}}
    return entry


def select(parameters: Any, key: str) -> Any:
    for part in key.split("."):
        if not isinstance(parameters, dict) or part not in parameters:
            raise WildtextError(f"the catalog needs the parameter {key}, which is not set")
        parameters = parameters[part]
    return parameters
