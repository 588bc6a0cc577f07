"""How MLflow loads a wildtext model. Every logged model names this module, so it stays here."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.utils import load_obj
from mlflow.utils.file_utils import local_file_uri_to_path

from wildtext.common.storage import replacing_file

# Names the model's class and its folder, as a URI or relative to this file.
POINTER = "wildtext.json"


class Predictor:
    """Raw strings in the column `text`; for each its best `id`, or "", and a `confidence`."""

    def __init__(self, model: Any) -> None:
        self._model = model

    def get_raw_model(self) -> Any:
        return self._model

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        texts = table["text"].fillna("").tolist()
        if not texts:
            answers = []
        elif hasattr(self._model, "predict"):
            found = self._model.predict(texts)
            answers = list(zip(found.labels, found.confidence, strict=True))
        else:
            best = (next(iter(result.matches), None) for result in self._model.match(texts))
            answers = [(match.id, match.confidence) if match else ("", 0.0) for match in best]
        frame = pd.DataFrame(answers, columns=["id", "confidence"], index=table.index)
        return frame.astype({"id": "str", "confidence": float})


def _load_pyfunc(path: str) -> Predictor:
    pointer = json.loads(Path(path).read_bytes())
    folder = Path(path).parent / local_file_uri_to_path(pointer["folder"])
    return Predictor(load_obj(pointer["model"]).load(folder))


def move_pointers(artifacts: Path, old_project: str, new_project: str) -> None:
    for path in artifacts.glob(f"*/models/*/artifacts/{POINTER}"):
        text = path.read_text(encoding="utf-8")
        with replacing_file(path) as draft:
            moved = text.replace(f'"{old_project}/data/', f'"{new_project}/data/')
            draft.write_text(moved, encoding="utf-8")
