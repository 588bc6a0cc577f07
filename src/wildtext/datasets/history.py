"""The stored versions of another dataset, for nodes that report on them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError

from wildtext.common.fingerprint import digest_of
from wildtext.datasets.provenance import Input, Provenance
from wildtext.datasets.stored import Stored


@dataclass(frozen=True)
class PastVersion:
    path: Path
    provenance: Provenance
    load: Callable[[], Any]


class History(AbstractDataset):
    """Loads the last two versions of the dataset named in `of`, the newest first.

    The configuration loader replaces that name with the dataset's entry.
    """

    def __init__(self, *, of: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
        dataset = AbstractDataset.from_config("of", of)
        if not isinstance(dataset, Stored):
            raise DatasetError("only a wildtext output has a history")
        self._dataset = dataset
        self.metadata = metadata

    def load(self) -> list[PastVersion]:
        return [
            PastVersion(path, Provenance.read(path.parent), partial(self._dataset.read, path))
            for path in self._paths()
        ]

    def state(self) -> Input:
        folders = [path.parent for path in self._paths()]
        digests = [Provenance.read(folder).digest for folder in folders]
        return Input(
            version=", ".join(folder.name for folder in folders), digest=digest_of(digests)
        )

    def _paths(self) -> list[Path]:
        return [Path(path) for path in self._dataset.list_versions()[:2]]

    def save(self, data: Any) -> None:
        raise DatasetError("a history is only read")

    def _describe(self) -> dict[str, Any]:
        return {"of": str(self._dataset)}
