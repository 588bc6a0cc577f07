"""One MLflow run."""

import json
import os
import re
import shutil
import socket
import tempfile
import time
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import mlflow
from mlflow.entities import Dataset, DatasetInput, Metric, Param, RunTag

from wildtext.common.recording import current_recorder
from wildtext.datasets.provenance import Input, Origin
from wildtext.workflow.config import flatten

_FLUSH_SECONDS = 5.0
_MAX_VALUE_LENGTH = 6000
_MAX_ARTIFACT_BYTES = 50_000_000
_NOT_IN_KEYS = re.compile(r"[^\w\-. /]")


class Run:
    """Implements `wildtext.common.recording.Recorder`."""

    def __init__(
        self, client: mlflow.MlflowClient, experiment: str, name: str, tags: dict[str, str]
    ) -> None:
        self.client, self.experiment = client, experiment
        process = {"host": socket.gethostname(), "pid": str(os.getpid())}
        self.id = client.create_run(experiment, run_name=name, tags=tags | process).info.run_id
        # A commit for each tag, or each point of a curve, would slow the work.
        self._metrics: list[Metric] = []
        self._tags: list[RunTag] = []
        self._flushed = time.monotonic()

    def start_child(self, name: str, parameters: Mapping[str, Any]) -> "Run":
        child = Run(self.client, self.experiment, name, {"mlflow.parentRunId": self.id})
        child.describe(parameters)
        return child

    def activate(self) -> None:
        """Make this the run that `record` and MLflow's own functions log to."""
        mlflow.start_run(self.id, nested=True)
        current_recorder.set(self)

    def describe(self, parameters: Mapping[str, Any]) -> None:
        values = flatten(parameters).items()
        logged = [Param(_key(key), str(value)[:_MAX_VALUE_LENGTH]) for key, value in values]
        self.client.log_batch(self.id, params=logged)

    def tag(self, tags: Mapping[str, str]) -> None:
        self._tags += [RunTag(_key(key), value[:_MAX_VALUE_LENGTH]) for key, value in tags.items()]

    def link_to(self, origins: Iterable[Origin]) -> None:
        """Name the other runs whose stored outputs this one used, with links in its description."""
        others = {origin.id: origin for origin in origins if origin.id != self.id}
        links = [
            f"[{run}](#/experiments/{self.experiment}/runs/{id})" for id, run in others.items()
        ]
        if links:
            note = f"Uses stored outputs of {', '.join(links)}."
            self.tag({"reused_runs": ", ".join(others), "mlflow.note.content": note})

    def note_inputs(self, datasets: Mapping[str, Input]) -> None:
        inputs = [
            DatasetInput(Dataset(name, used.digest, "local", json.dumps({"uri": used.version})), [])
            for name, used in datasets.items()
        ]
        self.client.log_inputs(self.id, inputs)

    def record(
        self, values: Mapping[str, float], step: int = 0, model_id: str | None = None
    ) -> None:
        now = int(time.time() * 1000)
        self._metrics += [
            Metric(_key(key), float(value), now, step, model_id) for key, value in values.items()
        ]
        if time.monotonic() - self._flushed > _FLUSH_SECONDS:
            self.client.log_batch(self.id, metrics=self._metrics, tags=self._tags)
            self._metrics, self._tags, self._flushed = [], [], time.monotonic()

    def attach(self, file: Path, name: str | None = None) -> None:
        target = PurePosixPath(name or file.name)
        if file.stat().st_size <= _MAX_ARTIFACT_BYTES:
            with tempfile.TemporaryDirectory() as folder:
                copy = shutil.copyfile(file, Path(folder, target.name))
                self.client.log_artifact(self.id, str(copy), target.parent.name or None)

    def finish(self, failed: bool = False) -> None:
        self.end("FAILED" if failed else "FINISHED")

    def end(self, status: str) -> None:
        try:
            self.client.log_batch(self.id, metrics=self._metrics, tags=self._tags)
        finally:
            if current_recorder.get() is self:
                current_recorder.set(None)
            # A node may have ended MLflow's active run itself.
            if (active := mlflow.active_run()) and active.info.run_id == self.id:
                mlflow.end_run(status)
            else:
                self.client.set_terminated(self.id, status)


def _key(name: str) -> str:
    return _NOT_IN_KEYS.sub("_", name)
