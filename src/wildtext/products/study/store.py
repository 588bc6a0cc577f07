"""Finished work on disk, each piece named by a hash of all that it depends on."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from wildtext.common.storage import replacing_file

# Raise this when a change to the code changes results, so that stored ones are made again.
FORMAT_VERSION = 1

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Store:
    folder: Path

    def path(self, kind: str, identity: Any) -> Path:
        # A new optional parameter that is not set leaves finished work valid.
        described = to_jsonable_python([FORMAT_VERSION, identity], exclude_none=True)
        digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:24]
        return self.folder / kind / f"{digest}.safetensors"

    def find(self, kind: str, identity: Any) -> Arrays | None:
        try:
            return load_file(self.path(kind, identity))
        except (FileNotFoundError, SafetensorError):
            return None

    def keep(self, kind: str, identity: Any, arrays: Arrays) -> Arrays:
        arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        with replacing_file(self.path(kind, identity)) as draft:
            save_file(arrays, draft)
        return arrays

    def find_or_make(self, kind: str, identity: Any, make: Callable[[], Arrays]) -> Arrays:
        return self.find(kind, identity) or self.keep(kind, identity, make())
