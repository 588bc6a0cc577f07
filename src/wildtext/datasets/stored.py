"""The base of every output: versioned in Kedro's layout, and either whole or absent."""

import shutil
import time
from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from kedro.io import AbstractVersionedDataset, Version

from wildtext.common.fingerprint import digest_of, file_digest
from wildtext.common.storage import replacing_folder
from wildtext.datasets.provenance import Provenance, files_under


@dataclass(frozen=True)
class Making:
    """What a dataset is told about the node that is going to save it."""

    provenance: Provenance
    started: float  # on the clock of time.monotonic


class Stored(AbstractVersionedDataset):
    """Keeps each version as `<filepath>/<version>/<name>`, beside its provenance.

    A version is written under a hidden name and renamed when whole, so a killed save is never
    loaded as the latest. An `optional` dataset loads as None until it has been made.
    """

    versioned = True

    def __init__(
        self,
        *,
        filepath: str,
        optional: bool = False,
        version: Version | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(
            PurePosixPath(filepath), version or Version(None, None), glob_function=self._find
        )
        self.optional = optional
        self.metadata = metadata
        self.making: Making | None = None

    @abstractmethod
    def read(self, path: Path) -> Any: ...

    @abstractmethod
    def write(self, data: Any, path: Path) -> None:
        """Make a file or folder at `path`, whose parent exists."""

    def summarise(self, path: Path) -> dict[str, Any]:
        """The fields of the provenance that describe what was written."""
        digests = {str(file.relative_to(path)): file_digest(file) for file in files_under(path)}
        return {"digest": digest_of(digests)}

    def load(self) -> Any:
        return None if self.optional and not self.exists() else self.read(self.path)

    def save(self, data: Any) -> None:
        target = Path(self._get_save_path())
        for killed in Path(self._filepath).glob(".draft-*"):
            shutil.rmtree(killed, ignore_errors=True)
            killed.with_name(killed.name.replace("draft", "lock")).unlink(missing_ok=True)
        with replacing_folder(target.parent) as draft:
            self.write(data, draft / target.name)
            self.stamp().model_copy(update=self.summarise(draft / target.name)).write(draft)

    def stamp(self) -> Provenance:
        """The provenance of a save that ends now. One from outside a run has an empty recipe."""
        if self.making is None:
            return Provenance()
        seconds = round(time.monotonic() - self.making.started, 3)
        return self.making.provenance.model_copy(update={"seconds": seconds})

    @property
    def path(self) -> Path:
        """Where the version that would be loaded lies."""
        return Path(self._get_load_path())

    @property
    def provenance(self) -> Provenance:
        return Provenance.read(self.path.parent)

    def _find(self, _pattern: str) -> list[str]:
        # Kedro's own search would read brackets in the project's path as a pattern.
        return [str(folder / self._filepath.name) for folder in Path(self._filepath).glob("[!.]*")]

    def _exists(self) -> bool:
        return self.path.exists()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath}
