"""Trained models in MLflow. On this machine each is a pointer to the catalog's own files."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from kedro.io import CatalogProtocol
from mlflow import pyfunc
from mlflow.entities import LoggedModel, LoggedModelOutput
from mlflow.models import Model as MlModel
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema
from mlflow.utils.uri import is_local_uri

from wildtext.datasets import Model
from wildtext.workflow.lineage import datasets_of
from wildtext.workflow.tracking import serving
from wildtext.workflow.tracking.runs import Run

_SIGNATURE = ModelSignature(
    Schema([ColSpec("string", "text")]),
    Schema([ColSpec("string", "id"), ColSpec("double", "confidence")]),
)


def predictors(names: Iterable[str], catalog: CatalogProtocol) -> dict[str, Model]:
    """The stored models that answer for a string, by their names in MLflow. Encoders do not."""
    # `matcher` is taken by `matcher_model`, the matcher as it is scored on the partition.
    return {
        "everyday_matcher" if name == "matcher" else name.removesuffix("_model"): dataset
        for name, dataset in datasets_of(Model, names, catalog).items()
        if (name == "matcher" or name.endswith("_model")) and dataset.exists()
    }


def log_model(run: Run, name: str, dataset: Model, registered_name: str | None) -> None:
    """Log the model and register it, unless it is already the latest of that name."""
    client, stored = run.client, {"version": dataset.version, "digest": dataset.provenance.digest}
    if registered_name is None:
        _log(run, name, dataset, stored)
        return
    named = f"name = '{registered_name}'"
    latest = client.search_model_versions(named, max_results=1, order_by=["version_number DESC"])
    if latest and stored.items() <= latest[0].tags.items():
        return
    if not latest and not client.search_registered_models(named):
        client.create_registered_model(registered_name)
    logged = _log(run, name, dataset, stored).model_id
    client.create_model_version(
        registered_name, f"models:/{logged}", run.id, stored, model_id=logged
    )


def _log(run: Run, name: str, dataset: Model, tags: dict[str, str]) -> LoggedModel:
    client = run.client
    settings = {key: str(value) for key, value in dataset.provenance.recipe.settings.items()}
    logged = client.create_logged_model(
        run.experiment, name.replace(".", "_"), run.id, tags, settings
    )
    with tempfile.TemporaryDirectory() as temporary:
        folder, weights = Path(temporary), dataset.path.as_uri()
        if not is_local_uri(logged.artifact_location):
            weights = shutil.copytree(dataset.path, folder / "weights").name
        pointer = json.dumps({"model": dataset.model, "folder": weights})
        (folder / serving.POINTER).write_text(pointer, encoding="utf-8")
        description = MlModel(run_id=run.id, model_id=logged.model_id, signature=_SIGNATURE)
        pyfunc.add_to_model(description, loader_module=serving.__name__, data=serving.POINTER)
        description.save(folder / "MLmodel")
        client.log_model_artifacts(logged.model_id, temporary)
    client.log_outputs(run.id, [LoggedModelOutput(logged.model_id, 0)])
    return client.finalize_logged_model(logged.model_id, "READY")
