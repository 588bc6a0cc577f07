"""The base of every output: versioned in Kedro's layout, and either whole or absent."""

import shutil
from abc import abstractmethod
from pathlib import Path, PurePosixPath
from typing import Any

from kedro.io import AbstractVersionedDataset, Version

from wildtext.common.fingerprint import digest_of, file_digest
from wildtext.common.storage import replacing_folder
from wildtext.datasets.provenance import FILE_NAME, Provenance, files_under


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

    def announce(self, provenance: Provenance) -> None:
        """Write down what makes the next version, which counts only once its data follows."""
        folder = Path(self._get_save_path()).parent
        folder.mkdir(parents=True, exist_ok=True)
        provenance.write(folder)

    def save(self, data: Any) -> None:
        target = Path(self._get_save_path())
        folder = target.parent
        provenance = Provenance.read(folder) if folder.exists() else Provenance()
        self._remove_unfinished()
        with replacing_folder(folder) as draft:
            provenance.write(draft)
            self.write(data, draft / target.name)
            provenance.model_copy(update=self.summarise(draft / target.name)).write(draft)

    @property
    def version(self) -> str:
        return self.path.parent.name

    @property
    def path(self) -> Path:
        """Where the version that would be loaded lies."""
        return Path(self._get_load_path())

    @property
    def provenance(self) -> Provenance:
        return Provenance.read(self.path.parent)

    def _remove_unfinished(self) -> None:
        for killed in Path(self._filepath).glob(".draft-*"):
            shutil.rmtree(killed, ignore_errors=True)
            killed.with_name(killed.name.replace("draft", "lock")).unlink(missing_ok=True)
        for record in Path(self._filepath).glob(f"[!.]*/{FILE_NAME}"):
            if list(record.parent.iterdir()) == [record]:
                shutil.rmtree(record.parent)

    def _find(self, _pattern: str) -> list[str]:
        # Kedro's own search would read brackets in the project's path as a pattern.
        return [str(folder / self._filepath.name) for folder in Path(self._filepath).glob("[!.]*")]

    def _exists(self) -> bool:
        return self.path.exists()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath}
