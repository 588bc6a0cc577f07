"""A folder for a node's unfinished work."""

import shutil
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError

from wildtext.datasets.provenance import Recipe

_CLOCK = ".started"


class Workspace(AbstractDataset):
    """A node's input that loads as a folder for checkpoints and spills.

    In a run, a node gets a folder that outlives a kill, is handed back only for the same
    parameters, data and code, and is removed once the outputs are saved. With `keep`, it gets
    `filepath` itself, which is never emptied.
    """

    def __init__(
        self, *, filepath: str, keep: bool = False, metadata: dict[str, Any] | None = None
    ) -> None:
        self._filepath = Path(filepath)
        self.keep = keep
        self.metadata = metadata

    def load(self) -> Path:
        self._filepath.mkdir(parents=True, exist_ok=True)
        return self._filepath

    def save(self, data: Any) -> None:
        raise DatasetError("a workspace is a node's input")

    def open(self, recipe: Recipe) -> tuple[Path, float]:
        """The folder for this recipe, and the seconds that killed attempts spent on its files."""
        attempt = self._filepath / recipe.node / recipe.fingerprint()
        folder, clock = attempt / "files", attempt / _CLOCK
        folder.mkdir(parents=True, exist_ok=True)
        spent = 0.0
        if clock.exists() and any(folder.iterdir()):
            last_write = max(path.lstat().st_mtime for path in folder.rglob("*"))
            spent = float(clock.read_text() or 0) + max(last_write - clock.stat().st_mtime, 0)
        clock.write_text(str(spent))
        return folder, spent

    def clear(self, node: str) -> None:
        shutil.rmtree(self._filepath / node, ignore_errors=True)

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath}
