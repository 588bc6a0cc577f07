"""Trained models in MLflow. On this machine each is a pointer to the catalog's own files."""

import io
import json
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import mlflow
from kedro.io import CatalogProtocol
from mlflow.entities import LoggedModel, LoggedModelOutput
from mlflow.models import Model as MlModel
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema

from wildtext.common.fingerprint import digest_of
from wildtext.corpus.institutions import names_by_id
from wildtext.datasets import Model
from wildtext.workflow.lineage import datasets_of, stored
from wildtext.workflow.tracking import serving
from wildtext.workflow.tracking.runs import Run
from wildtext.workflow.tracking.store import Store

# With an input schema, MLflow would take either a list or a table, but not both.
_SIGNATURE = ModelSignature(
    None,
    Schema([ColSpec("string", "id"), ColSpec("string", "name"), ColSpec("double", "confidence")]),
)
# Beside a model's version, an empty file of this name for each registry that may point to it.
REGISTRY_MARK = "registry-"


def is_predictor(dataset: str) -> bool:
    """Whether the dataset is a model that answers for a string, which an encoder does not."""
    return dataset == "matcher" or dataset.endswith("_model")


def name_in_registry(env: str, model: str) -> str:
    return f"wildtext-{env}-{model}"


def log_models(
    run: Run, store: Store, names: Iterable[str], catalog: CatalogProtocol, env: str | None
) -> dict[str, str]:
    """Log each stored model once and, given `env`, register it. Returns their ids by name."""
    ids = {}
    for dataset in datasets_of(Model, stored(filter(is_predictor, names), catalog), catalog):
        # `matcher` is taken by `matcher_model`, the matcher as it is scored on the partition.
        name = "everyday_matcher" if dataset == "matcher" else dataset.removesuffix("_model")
        model: Any = catalog[dataset]
        (model.path.parent / f"{REGISTRY_MARK}{store.registry}").touch()
        place = digest_of(str(model.path))
        tags = {"version": model.version, "digest": model.provenance.digest, "place": place}
        is_this = f"tags.place = '{place}'"
        found = run.client.search_logged_models([run.experiment], f"{is_this} and status = 'READY'")
        logged = found[0] if found else _log(run, name, dataset, catalog, tags)
        if env and not run.client.search_model_versions(is_this):
            with redirect_stderr(io.StringIO()):
                mlflow.register_model(logged.model_uri, name_in_registry(env, name), tags=tags)
        ids[name] = logged.model_id
    return ids


def _log(run: Run, name: str, dataset: str, catalog: Any, tags: dict[str, str]) -> LoggedModel:
    client, source = run.client, catalog[dataset]
    settings = {key: str(value) for key, value in source.provenance.settings.items()}
    logged = client.create_logged_model(
        run.experiment, name.replace(".", "_"), run.id, tags, settings
    )
    with tempfile.TemporaryDirectory() as temporary:
        folder, weights = Path(temporary), source.path.as_uri()
        if not serving.local_path(logged.artifact_location):
            weights = shutil.copytree(source.path, folder / "weights").name
        (folder / serving.POINTER).write_text(json.dumps({"dataset": dataset, "folder": weights}))
        if dataset != "matcher" and stored(["institutions"], catalog):
            names = names_by_id(catalog.load("institutions"))
            (folder / serving.NAMES).write_text(json.dumps(names))
        model = MlModel(run_id=run.id, model_id=logged.model_id, signature=_SIGNATURE)
        mlflow.pyfunc.add_to_model(model, loader_module=serving.__name__, data=serving.POINTER)
        model.save(folder / "MLmodel")
        client.log_model_artifacts(logged.model_id, temporary)
    client.log_outputs(run.id, [LoggedModelOutput(logged.model_id, 0)])
    return client.finalize_logged_model(logged.model_id, "READY")
