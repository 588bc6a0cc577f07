"""Runs in the project's MLflow store."""

import logging
import os
import re
import socket
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import psutil
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

from wildtext.common.storage import replacing_file
from wildtext.workflow.config import flatten

_ARTIFACTS = "mlartifacts"
_FLUSH_SECONDS = 5.0
_MAX_VALUE_LENGTH = 6000
_MAX_ARTIFACT_BYTES = 50_000_000
_NOT_IN_KEYS = re.compile(r"[^\w\-. /]")


class Run:
    """One MLflow run, which is also a `wildtext.common.recording.Recorder`."""

    def __init__(
        self, client: MlflowClient, experiment: str, name: str, tags: dict[str, str]
    ) -> None:
        self._client, self._experiment = client, experiment
        process = {"host": socket.gethostname(), "pid": str(os.getpid())}
        self._id = client.create_run(experiment, run_name=name, tags=tags | process).info.run_id
        self._waiting: list[Metric] = []
        self._flushed = time.monotonic()

    @classmethod
    def start(cls, project: Path, env: str, name: str, tags: dict[str, str]) -> Self:
        """Start a run in `mlflow.db`, where a bare `mlflow ui` looks, or in MLFLOW_TRACKING_URI."""
        logging.getLogger("mlflow").setLevel(logging.WARNING)
        elsewhere = os.environ.get("MLFLOW_TRACKING_URI")
        client = MlflowClient(elsewhere or _own_store(project))
        experiment = _experiment(client, f"wildtext-{env}", None if elsewhere else project)
        _close_killed_runs(client, experiment)
        return cls(client, experiment, name, tags)

    def start_child(self, name: str, parameters: Mapping[str, Any]) -> "Run":
        child = Run(self._client, self._experiment, name, {"mlflow.parentRunId": self._id})
        child.describe(parameters)
        return child

    def describe(self, parameters: Mapping[str, Any]) -> None:
        values = flatten(parameters).items()
        logged = [Param(_key(key), str(value)[:_MAX_VALUE_LENGTH]) for key, value in values]
        self._client.log_batch(self._id, params=logged)

    def tag(self, tags: Mapping[str, str]) -> None:
        logged = [RunTag(_key(key), value[:_MAX_VALUE_LENGTH]) for key, value in tags.items()]
        self._client.log_batch(self._id, tags=logged)

    def record(self, values: Mapping[str, float], step: int = 0) -> None:
        now = int(time.time() * 1000)
        self._waiting += [
            Metric(_key(key), float(value), now, step) for key, value in values.items()
        ]
        # A commit for each point of a curve would slow the training loop.
        if time.monotonic() - self._flushed > _FLUSH_SECONDS:
            self._flush()

    def attach(self, file: Path) -> None:
        if file.stat().st_size <= _MAX_ARTIFACT_BYTES:
            self._client.log_artifact(self._id, str(file))

    def finish(self, failed: bool = False) -> None:
        self._flush()
        self._client.set_terminated(self._id, "FAILED" if failed else "FINISHED")

    def _flush(self) -> None:
        self._client.log_batch(self._id, metrics=self._waiting)
        self._waiting, self._flushed = [], time.monotonic()


def _own_store(project: Path) -> str:
    database = project / "mlflow.db"
    if not database.exists():
        # Making its tables takes seconds, and a kill in between would leave it unusable.
        with replacing_file(database) as draft:
            SqlAlchemyStore(f"sqlite:///{draft}", (project / _ARTIFACTS).as_uri()).engine.dispose()
    return f"sqlite:///{database}"


def _experiment(client: MlflowClient, name: str, project: Path | None) -> str:
    if found := client.get_experiment_by_name(name):
        if found.lifecycle_stage == "deleted":
            client.restore_experiment(found.experiment_id)
        return found.experiment_id
    artifacts = (project / _ARTIFACTS / name).as_uri() if project else None
    return client.create_experiment(name, artifacts)


def _close_killed_runs(client: MlflowClient, experiment: str) -> None:
    for run in client.search_runs([experiment], "attributes.status = 'RUNNING'"):
        tags = run.data.tags
        if tags.get("host") == socket.gethostname() and not psutil.pid_exists(int(tags["pid"])):
            client.set_terminated(run.info.run_id, "KILLED")


def _key(name: str) -> str:
    return _NOT_IN_KEYS.sub("_", name)
