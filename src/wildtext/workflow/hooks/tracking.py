"""Gives each pipeline run an MLflow run, and each of its nodes a child."""

import atexit
import logging
import time
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from kedro.framework.hooks import hook_impl
from kedro.io import CatalogProtocol
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from wildtext.datasets import Report
from wildtext.datasets.provenance import Origin
from wildtext.workflow.graph import DEFAULT
from wildtext.workflow.hooks.base import NodeEndHook
from wildtext.workflow.lineage import current_recipe, own_hooks, stored
from wildtext.workflow.outcome import Outcome, outputs_digest
from wildtext.workflow.project import describe_commit

if TYPE_CHECKING:
    from wildtext.workflow.tracking.runs import Run

logger = logging.getLogger(__name__)


class TrackingHook(NodeEndHook):
    """A run opens before the owner's hooks and closes after them, so they can log to it."""

    origin: Origin | None = None

    def __init__(self) -> None:
        super().__init__()
        self._open: dict[str, Run] = {}
        self._clocks: dict[str, tuple[float, float]] = {}
        self._settings = ExitStack()

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: CatalogProtocol
    ) -> None:
        from wildtext.workflow.tracking.runs import Run
        from wildtext.workflow.tracking.store import Store

        self._close("KILLED")
        self._outcome = Outcome(pipeline, catalog)
        project, env = self.context.project_path, self.context.config_loader.environment
        # A last pipeline that is the default is there only to supply the nodes upstream.
        first, *others = run_params["pipeline_names"] or [DEFAULT]
        name = "+".join([first, *(other for other in others if other != DEFAULT)])
        name = f"{name.replace(DEFAULT, 'lotinsts')} {self.context.sweep_point or ''}".strip()
        commit, edited = describe_commit(project)
        tags = {"version": run_params["run_id"], "env": env}
        if commit:
            tags |= {"mlflow.source.git.commit": commit, "mlflow.source.git.dirty": str(edited)}
        if hooks := own_hooks():
            tags["hooks"] = ", ".join(type(hook).__name__ for hook in hooks)

        self._store = Store(project)
        experiment = self._store.experiment(env)
        self._parent = self._open[""] = Run(self._store.client, experiment, name, tags)
        self._settings.enter_context(self._store.as_default(experiment))
        # Kedro tells no hook of a Ctrl-C, after which MLflow would call the runs finished.
        atexit.register(self._close, "KILLED")
        self._parent.describe({"env": env, **self._outcome.parameters})
        self._parent.activate()
        self.origin = Origin(id=self._parent.id, name=name, env=env, commit=commit, edited=edited)

    @hook_impl
    def before_node_run(self, node: Node, catalog: CatalogProtocol) -> None:
        recipe = current_recipe(node, catalog)
        run = self._open[node.name] = self._parent.start_child(node.name, recipe.parameters)
        run.tag({f"input.{name}": used.version for name, used in recipe.inputs.items()})
        run.activate()
        self._clocks[node.name] = time.monotonic(), time.process_time()

    def node_ended(self, node: Node) -> None:
        run, (started, cpu_started) = self._open[node.name], self._clocks[node.name]
        run.record({"seconds": time.monotonic() - started})
        run.record({"cpu_seconds": time.process_time() - cpu_started})
        for name, dataset in stored(node.outputs, self.catalog).items():
            run.tag({f"output.{name}": dataset.version})
            if (rows := dataset.provenance.rows) is not None:
                run.record({f"rows.{name}": rows})
            if isinstance(dataset, Report):
                run.attach(dataset.path)
        self._log_models(node.outputs, self.catalog)
        self._open.pop(node.name).finish()

    @hook_impl(trylast=True)
    def after_pipeline_run(self, pipeline: Pipeline, catalog: CatalogProtocol) -> None:
        # Also those of earlier runs: their scores may be new, or a kill kept them unregistered.
        models = self._log_models(sorted(pipeline.datasets()), catalog)
        for key, value in self._outcome.scores().items():
            model = next((models[part] for part in key.split(".")[1:2] if part in models), None)
            self._parent.record({key: value}, model_id=model)
        self._parent.note_inputs(self._outcome.datasets())
        self._parent.link_to(self._outcome.origins())
        for name, path in self._outcome.files().items():
            self._parent.attach(path, name)
        if self.context.sweep_point:
            self._parent.tag({"point": outputs_digest(pipeline, catalog)})
        self._close("FINISHED")
        logger.info("Run: %s", self.origin)

    @hook_impl(trylast=True)
    def on_pipeline_error(self) -> None:
        self._close("FAILED")

    def _log_models(self, names: list[str], catalog: CatalogProtocol) -> dict[str, str]:
        from wildtext.workflow.tracking.models import log_models

        env = None if self.context.sweep_point else self.context.config_loader.environment
        return log_models(self._parent, self._store, names, catalog, env)

    def _close(self, status: str) -> None:
        """End the runs that are open, the nodes' first."""
        atexit.unregister(self._close)
        runs, self._open = self._open, {}
        with self._settings, ExitStack() as ending:
            for run in runs.values():
                ending.callback(run.end, status)
