"""Where runs are kept: `mlflow.db`, in which a bare `mlflow ui` looks, or MLFLOW_TRACKING_URI."""

import logging
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mlflow
import psutil
from filelock import FileLock
from sqlalchemy import URL

from wildtext.common.fingerprint import digest_of
from wildtext.workflow.secrets import without_passwords

_FOR_TRAINING = {"mlflow.experimentKind": "custom_model_development"}


class Store:
    def __init__(self, project: Path) -> None:
        for library in ("mlflow", "sqlalchemy", "urllib3"):  # each would repeat a failure's cause
            logging.getLogger(library).setLevel(logging.CRITICAL)
        # MLflow's own seven retries wait four minutes for a server that is down.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
        self._project, self._elsewhere = project, os.environ.get("MLFLOW_TRACKING_URI")
        self._uri = self._elsewhere or _own_database(project)
        registry = os.environ.get("MLFLOW_REGISTRY_URI")
        self.client = mlflow.MlflowClient(self._uri, registry_uri=registry or self._uri)
        # Tells this registry from any other that the project's runs have used.
        self.registry = digest_of(without_passwords(registry or self._elsewhere))

    def experiment(self, env: str) -> str:
        """The id of an environment's experiment, in which no run of a killed process is open."""
        name = f"wildtext-{env}"
        folder = None if self._elsewhere else (self._project / "mlartifacts" / name).as_uri()
        found = self.client.get_experiment_by_name(name)
        if found and found.lifecycle_stage == "deleted":
            self.client.restore_experiment(found.experiment_id)
        if found and folder and found.artifact_location != folder:
            # An experiment's folder is fixed, so a copied project would write into the original.
            earlier = f"{name} before move {found.experiment_id}"
            self.client.rename_experiment(found.experiment_id, earlier)
            found = None
        if found is None:
            return self.client.create_experiment(name, folder, _FOR_TRAINING)
        for run in self.client.search_runs([found.experiment_id], "attributes.status = 'RUNNING'"):
            tags = run.data.tags
            if tags.get("host") == socket.gethostname() and not psutil.pid_exists(int(tags["pid"])):
                self.client.set_terminated(run.info.run_id, "KILLED")
        return found.experiment_id

    def experiments(self) -> list[str]:
        found = self.client.search_experiments(filter_string="name LIKE 'wildtext-%'")
        return [experiment.experiment_id for experiment in found]

    @contextmanager
    def as_default(self, experiment: str) -> Iterator[None]:
        """Point MLflow's own functions, such as `mlflow.log_metric`, at this store."""
        mlflow.set_tracking_uri(self._uri)
        os.environ["MLFLOW_EXPERIMENT_ID"] = experiment
        try:
            yield
        finally:
            mlflow.set_tracking_uri(None)  # type: ignore[arg-type]
            os.environ.pop("MLFLOW_EXPERIMENT_ID")
            if self._elsewhere:
                os.environ["MLFLOW_TRACKING_URI"] = self._elsewhere


def every(search: Callable[..., Any], *arguments: Any) -> list:
    """All the pages of one of MLflow's searches."""
    pages = [search(*arguments)]
    while pages[-1].token:
        pages.append(search(*arguments, page_token=pages[-1].token))
    return [item for page in pages for item in page]


def _own_database(project: Path) -> str:
    database, locks = project / "mlflow.db", project / "data/.locks"
    uri = URL.create("sqlite", database=str(database)).render_as_string()
    locks.mkdir(parents=True, exist_ok=True)
    # Making the tables takes seconds, and a kill in between leaves a database that cannot be used.
    unfinished = locks / "mlflow.db.unfinished"
    with FileLock(locks / database.name):
        if unfinished.exists() or not database.exists():
            if database.exists():
                database.replace(locks / "mlflow.db.discarded")
            unfinished.touch()
            mlflow.MlflowClient(uri).search_experiments()
            unfinished.unlink()
    return uri
