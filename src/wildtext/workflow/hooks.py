"""What happens around every node: its provenance is kept, and it is tracked and announced."""

import logging
import os
import sys
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kedro.framework.context import KedroContext
from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.io import CatalogProtocol, MemoryDataset
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from wildtext.common.errors import WildtextError
from wildtext.common.recording import current_recorder
from wildtext.common.training.processes import is_writer
from wildtext.datasets import Report, Source, Workspace
from wildtext.datasets.stored import Making, Stored
from wildtext.workflow.config import SAMPLE
from wildtext.workflow.lineage import (
    current_recipe,
    datasets_of,
    find_mismatch,
    outdated_options,
    planned_provenance,
    stored,
)

if TYPE_CHECKING:
    from wildtext.workflow.tracking import Run

logger = logging.getLogger(__name__)


class _Hook(ABC):
    """Adds the event that Kedro lacks: a node has run and all its outputs are saved."""

    def __init__(self) -> None:
        self._env = SAMPLE
        self._unsaved: dict[str, tuple[set[str], CatalogProtocol]] = {}

    @abstractmethod
    def node_ended(self, node: Node, catalog: CatalogProtocol) -> None: ...

    @hook_impl
    def after_context_created(self, context: KedroContext) -> None:
        self._env = context.config_loader["globals"]["env"]

    @hook_impl
    def after_node_run(self, node: Node, catalog: CatalogProtocol) -> None:
        self._unsaved[node.name] = set(node.outputs), catalog

    @hook_impl
    def after_dataset_saved(self, dataset_name: str, node: Node) -> None:
        unsaved, catalog = self._unsaved[node.name]
        unsaved.discard(dataset_name)
        if not unsaved:
            self.node_ended(node, catalog)


class ProvenanceHook(_Hook):
    """Tells each output what made it, and refuses inputs that do not belong together."""

    @hook_impl(tryfirst=True)
    def before_pipeline_run(self, pipeline: Pipeline, catalog: CatalogProtocol) -> None:
        """Find a missing input now, and not after an hour's training."""
        inputs = sorted(pipeline.inputs())
        for source in datasets_of(Source, inputs, catalog).values():
            source.locate()
        for name, dataset in datasets_of(Stored, inputs, catalog).items():
            if not dataset.optional and not dataset.exists():
                raise WildtextError(f"{name} has not been made in this environment{_maker(name)}")

    @hook_impl(tryfirst=True)
    def before_node_run(self, node: Node, catalog: CatalogProtocol) -> dict[str, Any]:
        if mismatch := find_mismatch(node, catalog):
            env = "" if self._env == SAMPLE else f" --env {self._env}"
            remedy = f"wildtext stale {node.namespace}{env} --run"
            raise WildtextError(f"{mismatch}; `{remedy}` brings them up to date")
        replaced: dict[str, Any] = dict.fromkeys(outdated_options(node, catalog))
        if replaced:
            logger.warning("Left out, as made from earlier data: %s", ", ".join(replaced))

        provenance, started = planned_provenance(node, catalog), time.monotonic()
        resumed_seconds = 0.0
        for name, workspace in datasets_of(Workspace, node.inputs, catalog).items():
            if not workspace.keep:
                replaced[name], resumed_seconds = workspace.open(provenance.recipe)
        for name, output in datasets_of(Stored, node.outputs, catalog).items():
            output.making = Making(provenance, started - resumed_seconds)
            if not is_writer():
                catalog[name] = MemoryDataset(copy_mode="assign")
        return replaced

    def node_ended(self, node: Node, catalog: CatalogProtocol) -> None:
        for workspace in datasets_of(Workspace, node.inputs, catalog).values():
            if not workspace.keep and is_writer():
                workspace.clear(node.name)


class TrackingHook(_Hook):
    """Gives each pipeline run an MLflow run, and each of its nodes a child."""

    def __init__(self) -> None:
        super().__init__()
        self._children: dict[str, tuple[Run, float, float]] = {}

    @hook_impl
    def before_pipeline_run(self, run_params: dict[str, Any]) -> None:
        # Imported here because it takes seconds, and most kedro commands track nothing.
        from wildtext.workflow.tracking import Run

        # With chosen nodes, a second pipeline is there only to supply those upstream.
        names = run_params["pipeline_names"][: 1 if run_params["node_names"] else None]
        name = "+".join(names).replace("__default__", "lotinsts")
        tags = {"version": run_params["run_id"], "command": " ".join(sys.argv[1:])}
        self._children.clear()
        self._parent = Run.start(Path(run_params["project_path"]), self._env, name, tags)
        self._parent.describe({"env": self._env, **(run_params["runtime_params"] or {})})

    @hook_impl
    def before_node_run(self, node: Node, catalog: CatalogProtocol) -> None:
        recipe = current_recipe(node, catalog)
        run = self._parent.start_child(node.name, recipe.parameters)
        run.tag({f"input.{name}": used.version for name, used in recipe.inputs.items()})
        self._children[node.name] = run, time.monotonic(), time.process_time()
        current_recorder.set(run)

    def node_ended(self, node: Node, catalog: CatalogProtocol) -> None:
        run, started, cpu_started = self._children.pop(node.name)
        run.record(
            {
                "seconds": time.monotonic() - started,
                "cpu_seconds": time.process_time() - cpu_started,
            }
        )
        for name, dataset in stored(node.outputs, catalog).items():
            run.tag({f"output.{name}": dataset.path.parent.name})
            if (rows := dataset.provenance.rows) is not None:
                run.record({f"rows.{name}": rows})
            if isinstance(dataset, Report):
                run.attach(dataset.path)
        current_recorder.set(None)
        run.finish()

    @hook_impl
    def after_pipeline_run(self) -> None:
        self._finish(failed=False)

    @hook_impl
    def on_pipeline_error(self) -> None:
        self._finish(failed=True)

    def _finish(self, failed: bool) -> None:
        for run, _, _ in self._children.values():
            run.finish(failed)
        self._parent.finish(failed)
        current_recorder.set(None)


class ProgressHook(_Hook):
    """Says what each node made, and at the end shows the results and where the reports are."""

    @hook_impl(trylast=True)
    def before_pipeline_run(self, pipeline: Pipeline) -> None:
        self._order = [node.name for node in pipeline.nodes]
        self._reports: list[Report] = []

    @hook_impl(trylast=True)
    def before_node_run(self, node: Node) -> None:
        logger.info("[%d/%d] %s", self._order.index(node.name) + 1, len(self._order), node.name)

    def node_ended(self, node: Node, catalog: CatalogProtocol) -> None:
        records = {name: found.provenance for name, found in stored(node.outputs, catalog).items()}
        made = [name + _size(record.rows) for name, record in records.items()]
        seconds = max((record.seconds for record in records.values()), default=0.0)
        logger.info("        %.1f s: %s", seconds, ", ".join(made))
        self._reports += datasets_of(Report, node.outputs, catalog).values()

    @hook_impl
    def after_pipeline_run(self) -> None:
        for report in self._reports:
            if report.show and (text := report.latest.read_text(encoding="utf-8").rstrip()):
                print(f"\n{text}", flush=True)
        for report in self._reports:
            if report.latest.suffix == ".html":
                logger.info("\nReport: %s", os.path.relpath(report.latest))


def _size(rows: int | None) -> str:
    return "" if rows is None else f" ({rows:,} {'row' if rows == 1 else 'rows'})"


def _maker(dataset: str) -> str:
    makers = [name for name, pipeline in pipelines.items() if dataset in pipeline.all_outputs()]
    return f"; the pipeline {makers[0]} makes it" if makers else ""
