"""Folders, models, and single files in the formats of kedro-datasets."""

import html
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import AbstractDataset
from kedro.utils import load_obj

from wildtext.common.storage import replacing_file
from wildtext.datasets.stored import Stored, TablePreview


class Folder(Stored):
    """Any files. Saves a function that fills an empty folder, and loads as the folder's path."""

    def read(self, path: Path) -> Path:
        return path

    def write(self, data: Callable[[Path], object], path: Path) -> None:
        path.mkdir()
        data(path)


class Model(Stored):
    """A folder that a model writes with `save`, and that the class `model` reads with `load`."""

    def __init__(self, *, model: str, **stored: Any) -> None:
        super().__init__(**stored)
        self.model = model

    def read(self, path: Path) -> Any:
        return load_obj(self.model).load(path)

    def write(self, data: Any, path: Path) -> None:
        path.mkdir()
        data.save(path)


class File(Stored):
    """One file, read and written by the kedro-datasets class in `dataset`."""

    def __init__(self, *, dataset: str | dict[str, Any], **stored: Any) -> None:
        super().__init__(**stored)
        self._dataset = {"type": dataset} if isinstance(dataset, str) else dataset

    def read(self, path: Path) -> Any:
        return self._format(path).load()

    def write(self, data: Any, path: Path) -> None:
        self._format(path).save(data)

    def summarise(self, data: Any, path: Path) -> dict[str, Any]:
        rows, columns = data.shape if isinstance(data, pd.DataFrame) else (None, None)
        return {**super().summarise(data, path), "rows": rows, "columns": columns}

    @property
    def preview(self) -> Callable[..., Any]:
        """The format's own preview, whose annotation tells kedro viz how to draw it."""
        if not self.exists():
            raise AttributeError("preview")
        dataset = self._format(self.path)
        if self.path.suffix != ".txt":
            return dataset.preview  # type: ignore[attr-defined]

        def preview() -> TablePreview:
            lines = [[line] for line in dataset.load().splitlines()]
            return TablePreview({"columns": [self.path.name], "data": lines})

        return preview

    def _format(self, path: Path) -> AbstractDataset:
        entry = {**self._dataset, "filepath": str(path)}
        if entry["type"] == "text.TextDataset":
            # Its default is the locale's encoding, which on Windows cannot hold every name.
            entry["fs_args"] = {
                "open_args_load": {"mode": "r", "encoding": "utf-8"},
                "open_args_save": {"mode": "w", "encoding": "utf-8"},
            }
        return AbstractDataset.from_config(path.name, entry)


class Report(File):
    """A file for people to open: the latest version also stands at `filepath` itself.

    A page names its run under its title. With `show`, a text is printed at the end of the run.
    """

    def __init__(self, *, filepath: str, show: bool = False, **file: Any) -> None:
        self.latest = Path(filepath)
        self.show = show
        super().__init__(
            filepath=(self.latest.parent / "versions" / self.latest.name).as_posix(), **file
        )

    def write(self, data: Any, path: Path) -> None:
        if path.suffix == ".html" and (run := self.next_provenance.run):
            signed = f'</h1>\n<p class="note">Run {html.escape(str(run))}</p>'
            data = data.replace("</h1>", signed, 1)
        super().write(data, path)
        # Copied before the version appears: after a kill in between, the node is still stale.
        with replacing_file(self.latest) as draft:
            shutil.copyfile(path, draft)

    def _exists(self) -> bool:
        return super()._exists() and self.latest.exists()
