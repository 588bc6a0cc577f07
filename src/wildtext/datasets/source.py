"""A user's files, named by a parameter."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError

from wildtext.common.errors import WildtextError
from wildtext.common.files import SourceFile, list_files
from wildtext.common.fingerprint import digest_of, file_digest
from wildtext.datasets.provenance import Input

_VARIABLE = re.compile(r"^\$(\w+)")
_MOST_BYTES_READ = 512 * 2**20


class Source(AbstractDataset):
    """Loads as the absolute path, glob or URL in `parameter`, or None where that is null.

    A list or mapping of them loads in the same shape. The configuration loader fills `location`.
    """

    def __init__(
        self, *, parameter: str, location: Any = None, metadata: dict[str, Any] | None = None
    ) -> None:
        self.parameter = parameter
        self.metadata = metadata
        self.location = location

    def load(self) -> Any:
        return self.locate()

    def save(self, data: Any) -> None:
        raise DatasetError("a source is only read")

    def locate(self) -> Any:
        return _each(self.location, self._resolve)

    def locations(self) -> list[str]:
        found: list[str] = []
        _each(self.locate(), found.append)
        return found

    def state(self) -> Input:
        locations = self.locations()
        return Input(version=", ".join(locations), digest=files_digest(locations))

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
        try:
            _ = Path(location).exists() or list_files(location)
        except WildtextError as error:
            message = f"{self.parameter} names {location}, which does not exist"
            raise WildtextError(message) from error
        return location

    def _describe(self) -> dict[str, Any]:
        return {"parameter": self.parameter, "location": self.location}


def files_digest(locations: list[str]) -> str:
    """Changes when any file that these paths, globs or URLs name does.

    Files too large to hash are compared by size and times. Those include ctime, which unlike
    mtime cannot be set back.
    """
    files = [file for location in locations for file in list_files(location)]
    is_small = sum(file.size for file in files) <= _MOST_BYTES_READ

    def mark(file: SourceFile) -> object:
        if "://" in file.url:
            return file.size, file.version
        path = Path(file.url)
        return file_digest(path) if is_small else (file.version, path.stat().st_ctime_ns)

    return digest_of([(file.name, mark(file)) for file in files])


def _each(locations: Any, function: Callable[[str], Any]) -> Any:
    if isinstance(locations, dict):
        return {key: _each(value, function) for key, value in locations.items()}
    if isinstance(locations, list):
        return [_each(value, function) for value in locations]
    return None if locations is None else function(str(locations))
