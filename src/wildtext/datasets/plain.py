"""Gives the entries of kedro-datasets a version and a provenance, as wildtext's own have."""

from pathlib import Path
from typing import Any, Self

from kedro.io import AbstractDataset, AbstractVersionedDataset

from wildtext.common.storage import replacing_file
from wildtext.datasets.provenance import Provenance
from wildtext.datasets.source import files_digest


class PlainFile:
    """A dataset in a file or folder on this machine, whose record is a hidden file beside it."""

    optional = False

    def __init__(self, dataset: AbstractDataset, filepath: Path) -> None:
        self._dataset, self._filepath = dataset, filepath

    @classmethod
    def of(cls, dataset: AbstractDataset, entry: dict[str, Any]) -> Self | None:
        """From the dataset and its entry in the catalog; None unless it is on this machine."""
        place = str(entry.get("filepath") or entry.get("path") or "").removeprefix("file://")
        return cls(dataset, Path(place)) if place and "://" not in place else None

    def exists(self) -> bool:
        return self._dataset.exists()

    @property
    def version(self) -> str:
        is_versioned = isinstance(self._dataset, AbstractVersionedDataset)
        return (is_versioned and self._dataset.resolve_load_version()) or ""  # type: ignore[attr-defined]

    @property
    def path(self) -> Path:
        return (
            self._filepath / self.version / self._filepath.name if self.version else self._filepath
        )

    @property
    def provenance(self) -> Provenance:
        """A file that no run wrote, or that was edited since, has only its digest."""
        digest = files_digest([str(self.path)])
        if self._record.exists():
            recorded = Provenance.model_validate_json(self._record.read_bytes())
            if recorded.digest == digest:
                return recorded
        return Provenance(digest=digest)

    def record(self, provenance: Provenance) -> None:
        """Note what made the files as they now are."""
        known = provenance.model_copy(update={"digest": files_digest([str(self.path)])})
        with replacing_file(self._record) as draft:
            draft.write_text(known.model_dump_json(indent=2) + "\n", encoding="utf-8")

    @property
    def _record(self) -> Path:
        return self.path.with_name(f".{self.path.name}.provenance.json")
