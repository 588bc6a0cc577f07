"""The base of every output: versioned in Kedro's layout, and either whole or absent."""

import shutil
from abc import abstractmethod
from pathlib import Path, PurePosixPath
from typing import Any, NewType

from kedro.io import AbstractVersionedDataset, DatasetError, Version

from wildtext.common.fingerprint import digest_of, file_digest
from wildtext.common.storage import replacing_folder
from wildtext.datasets.provenance import Provenance, files_under

# kedro viz draws a preview as a table if its return type has this name.
TablePreview = NewType("TablePreview", dict)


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
        self.root, self.optional, self.metadata = Path(filepath), optional, metadata
        # What is making the next version. A hook sets it before the save.
        self.next_provenance = Provenance()

    @abstractmethod
    def read(self, path: Path) -> Any: ...

    @abstractmethod
    def write(self, data: Any, path: Path) -> None:
        """Make a file or folder at `path`, whose parent exists."""

    def summarise(self, data: Any, path: Path) -> dict[str, Any]:
        """The fields of the provenance that describe what was written."""
        digests = {str(file.relative_to(path)): file_digest(file) for file in files_under(path)}
        return {"digest": digest_of(digests)}

    def load(self) -> Any:
        return None if self.optional and not self.exists() else self.read(self.path)

    def save(self, data: Any) -> None:
        folder = self.root / str(self.resolve_save_version())
        if (folder / self.root.name).exists():
            raise DatasetError(f"{folder} exists, and a version is never overwritten")
        for killed in self.root.glob(".draft-*"):
            shutil.rmtree(killed, ignore_errors=True)
            killed.with_name(killed.name.replace("draft", "lock")).unlink(missing_ok=True)
        with replacing_folder(folder) as draft:
            self.write(data, draft / self.root.name)
            summary = self.summarise(data, draft / self.root.name)
            self.next_provenance.model_copy(update=summary).write(draft)

    @property
    def version(self) -> str:
        """The version that would be loaded."""
        return str(self.resolve_load_version())

    @property
    def path(self) -> Path:
        return self.root / self.version / self.root.name

    @property
    def provenance(self) -> Provenance:
        return Provenance.read(self.path.parent)

    def _find(self, _pattern: str) -> list[str]:
        # Kedro's own search would read brackets in the project's path as a pattern.
        return [str(folder / self.root.name) for folder in self.root.glob("[!.]*")]

    def _exists(self) -> bool:
        return self.path.exists()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.root}
