"""A user's files, named by a parameter."""

import glob
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError

from wildtext.common.errors import WildtextError
from wildtext.common.fingerprint import digest_of
from wildtext.datasets.provenance import Input, files_under

_VARIABLE = re.compile(r"^\$(\w+)")


class Source(AbstractDataset):
    """Loads as the absolute path, glob or URL in `parameter`, or None where that is null.

    A list or mapping of them loads in the same shape. The configuration loader fills `location`.
    """

    def __init__(
        self, *, parameter: str, location: Any = None, metadata: dict[str, Any] | None = None
    ) -> None:
        self.parameter = parameter
        self.metadata = metadata
        self._location = location

    def load(self) -> Any:
        return self.locate()

    def save(self, data: Any) -> None:
        raise DatasetError("a source is only read")

    def locate(self) -> Any:
        return _each(self._location, self._resolve)

    def locations(self) -> list[str]:
        found: list[str] = []
        _each(self.locate(), found.append)
        return found

    def state(self) -> Input:
        """Tell a change by the files' sizes and times, since a dump is too large to read twice."""
        locations = self.locations()
        files = [
            file for place in locations for path in _matches(place) for file in files_under(path)
        ]
        stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return Input(version=", ".join(locations), digest=digest_of([locations, stamps]))

    def _resolve(self, location: str) -> str:
        if variable := _VARIABLE.match(location):
            if not os.environ.get(variable[1]):
                raise WildtextError(
                    f"{variable[1]} is not set, and the parameter {self.parameter} is {location}"
                )
            location = os.environ[variable[1]] + location[variable.end() :]
        if "://" in location:
            return location
        location = os.path.normpath(Path(location).expanduser().absolute())
        if not _matches(location):
            raise WildtextError(f"{self.parameter} names {location}, which does not exist")
        return location

    def _describe(self) -> dict[str, Any]:
        return {"parameter": self.parameter, "location": self._location}


def _each(locations: Any, function: Callable[[str], Any]) -> Any:
    if isinstance(locations, dict):
        return {key: _each(value, function) for key, value in locations.items()}
    if isinstance(locations, list):
        return [_each(value, function) for value in locations]
    return None if locations is None else function(str(locations))


def _matches(location: str) -> list[Path]:
    if Path(location).exists():
        return [Path(location)]
    return sorted(map(Path, glob.glob(location, recursive=True)))  # noqa: PTH207
