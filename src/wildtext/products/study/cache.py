"""A disk cache of trainings and embeddings, so that a rerun skips the finished ones."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from wildtext.common.fingerprint import fingerprint
from wildtext.common.storage import replacing_file

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Cache:
    folder: Path

    def call(self, function: Callable[..., Arrays], *arguments: Any) -> Arrays:
        """`function(*arguments)`, run only if its code, or an argument or its code, is new."""
        code = partial(function, *map(type, arguments))
        path = self.folder / function.__name__ / f"{fingerprint(code, arguments)}.safetensors"
        try:
            return load_file(path)
        except (FileNotFoundError, SafetensorError):
            pass
        arrays = {name: np.asarray(part, order="C") for name, part in function(*arguments).items()}
        with replacing_file(path) as draft:
            save_file(arrays, draft)
        return arrays
