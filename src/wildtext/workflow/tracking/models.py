"""Trained models in MLflow. On this machine each is a pointer to the catalog's own files."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from kedro.io import CatalogProtocol
from mlflow import MlflowClient, pyfunc
from mlflow.entities import LoggedModel, LoggedModelOutput
from mlflow.models import Model as MlModel
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema
from mlflow.utils.file_utils import local_file_uri_to_path
from mlflow.utils.uri import is_local_uri

from wildtext.datasets import Model
from wildtext.workflow.lineage import datasets_of
from wildtext.workflow.tracking import serving
from wildtext.workflow.tracking.runs import Run
from wildtext.workflow.tracking.store import every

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


def aliased_versions(client: MlflowClient, env: str) -> set[str]:
    """The stored versions of the models that someone has given an alias, such as `champion`."""
    return {
        client.get_model_version(model.name, number).tags.get("version", "")
        for model in client.search_registered_models(f"name LIKE 'wildtext-{env}-%'")
        for number in model.aliases.values()
    }


def forget_models(client: MlflowClient, experiment: str, folders: list[Path]) -> None:
    """Delete and unregister the models that point into these folders."""
    inside = tuple(f"{folder.as_uri()}/" for folder in folders)
    for logged in every(client.search_logged_models, [experiment]):
        pointer = Path(local_file_uri_to_path(logged.artifact_location), serving.POINTER)
        if pointer.is_file() and json.loads(pointer.read_bytes())["folder"].startswith(inside):
            for version in client.search_model_versions(f"run_id = '{logged.source_run_id}'"):
                if version.source == logged.model_uri:
                    client.delete_model_version(version.name, version.version)
            client.delete_logged_model(logged.model_id)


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
