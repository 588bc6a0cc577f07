"""Where runs are kept: `mlflow.db`, in which a bare `mlflow ui` looks, or MLFLOW_TRACKING_URI."""

import logging
import os
import socket
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import mlflow
import psutil
from filelock import FileLock
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
from sqlalchemy import URL

from wildtext.common.storage import replacing_file
from wildtext.workflow.tracking.serving import move_pointers

_ARTIFACTS = "mlartifacts"
_FOR_TRAINING = {"mlflow.experimentKind": "custom_model_development"}
_PLACES = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}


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
        self.client = mlflow.MlflowClient(
            self._uri, registry_uri=os.environ.get("MLFLOW_REGISTRY_URI")
        )

    def experiment(self, env: str) -> str:
        """The id of an environment's experiment, in which no run of a killed process is open."""
        name = f"wildtext-{env}"
        own_folder = None if self._elsewhere else (self._project / _ARTIFACTS / name).as_uri()
        found = self.client.get_experiment_by_name(name)
        if found is None:
            return self.client.create_experiment(name, own_folder, _FOR_TRAINING)
        if found.lifecycle_stage == "deleted":
            self.client.restore_experiment(found.experiment_id)
        for run in self.client.search_runs([found.experiment_id], "attributes.status = 'RUNNING'"):
            tags = run.data.tags
            if tags.get("host") == socket.gethostname() and not psutil.pid_exists(int(tags["pid"])):
                self.client.set_terminated(run.info.run_id, "KILLED")
        return found.experiment_id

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
    database = project / "mlflow.db"
    (project / "data/.locks").mkdir(parents=True, exist_ok=True)
    with FileLock(project / "data/.locks" / database.name):
        if not database.exists():
            # Making its tables takes seconds, and a kill in between would leave it unusable.
            with replacing_file(database) as draft:
                store = SqlAlchemyStore(_sqlite_url(draft), (project / _ARTIFACTS).as_uri())
                store.engine.dispose()
    _follow_move(database, project)
    return _sqlite_url(database)


def _sqlite_url(path: Path) -> str:
    return URL.create("sqlite", database=str(path)).render_as_string()


def _follow_move(database: Path, project: Path) -> None:
    """MLflow keeps absolute paths, so a moved or copied project would write into its old folder."""
    with closing(sqlite3.connect(database, timeout=20)) as connection, connection:
        default = "SELECT artifact_location FROM experiments WHERE name LIKE 'wildtext-%'"
        places = [place for (place,) in connection.execute(default) if f"/{_ARTIFACTS}/" in place]
        for old in {place.rpartition(f"/{_ARTIFACTS}/")[0] for place in places} - {
            project.as_uri()
        }:
            move_pointers(project / _ARTIFACTS, old, project.as_uri())
            for table, column in _PLACES.items():
                connection.execute(
                    f"UPDATE {table} SET {column} = replace({column}, ?, ?)",
                    (f"{old}/{_ARTIFACTS}/", f"{project.as_uri()}/{_ARTIFACTS}/"),
                )
