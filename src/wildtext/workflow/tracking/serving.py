"""How MLflow loads a wildtext model. Every logged model names this module, so it stays here."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import pandas as pd
from kedro.io import DataCatalog

from wildtext.common.columns import as_texts
from wildtext.common.errors import WildtextError
from wildtext.datasets import Model
from wildtext.pipelines import find_own_pipelines
from wildtext.workflow.config import ConfigLoader
from wildtext.workflow.project import PACKAGED_CONF, add_own_code, find_project

# Holds the model's name in the catalog, and its folder as a URI or relative to this file.
POINTER = "wildtext.json"
NAMES = "names.json"
COLUMNS = ["id", "name", "confidence"]


class Predictor:
    """For each raw string: its best `id` or "", that id's `name`, and a `confidence`."""

    def __init__(self, model: Any, names: dict[str, str]) -> None:
        self._model, self._names = model, names

    def get_raw_model(self) -> Any:
        return self._model

    def predict(self, data: Any) -> pd.DataFrame:
        """Takes a list of strings, or a table with one column or with the column `text`."""
        if isinstance(data, dict):
            data = pd.DataFrame({key: pd.Series(value) for key, value in data.items()})
        elif isinstance(data, list | np.ndarray) and len(data):
            data = pd.DataFrame(list(data))  # of strings, or of records
        if isinstance(data, pd.DataFrame):
            if "text" not in data and len(data.columns) != 1:
                raise WildtextError("the table of strings needs a column named text")
            data = data["text" if "text" in data else data.columns[0]]
        texts = as_texts(data)
        index = data.index if isinstance(data, pd.Series) else None
        answers = pd.DataFrame(self._answer(texts) if texts else [], index, COLUMNS)
        return answers.astype({"id": "str", "name": "str", "confidence": float})

    def _answer(self, texts: list[str]) -> list[tuple[str, str, float]]:
        if hasattr(self._model, "predict"):
            found = self._model.predict(texts)
            names = [self._names.get(label, label) for label in found.labels]
            return list(zip(found.labels, names, found.confidence, strict=True))
        best = (next(iter(result.matches), None) for result in self._model.match(texts))
        return [(each.id, each.name, each.confidence) if each else ("", "", 0.0) for each in best]


def local_path(uri: str) -> Path | None:
    parts = urlsplit(uri)
    if parts.scheme == "file":
        return Path(url2pathname(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path))
    return Path(uri) if len(parts.scheme) < 2 else None  # one letter is a Windows drive


def model_folder(pointer: Path) -> Path:
    return pointer.parent / str(local_path(json.loads(pointer.read_bytes())["folder"]))


def _load_pyfunc(path: str) -> Predictor:
    pointer = Path(path)
    model = _dataset(json.loads(pointer.read_bytes())).read(model_folder(pointer))
    names = pointer.with_name(NAMES)
    return Predictor(model, json.loads(names.read_bytes()) if names.exists() else {})


def _dataset(pointer: dict[str, str]) -> Model:
    """The catalog entry that reads the model. Only conf/ chooses a class, never the model."""
    if project := find_project(Path.cwd()):
        add_own_code(project)
        find_own_pipelines()
    entries = ConfigLoader(project / "conf" if project else PACKAGED_CONF)["catalog"]
    # Pointers of release 0.1 have a class in place of a name.
    classes = {entry["model"]: name for name, entry in entries.items() if "model" in entry}
    name = pointer.get("dataset") or classes.get(pointer["model"], pointer["model"])
    dataset = DataCatalog.from_config(entries).get(name)
    if not isinstance(dataset, Model):
        raise WildtextError(f"the catalog has no model {name}; load it in the project that made it")
    return dataset
