"""Records what made each output, and refuses inputs that do not belong together."""

import logging
import time
from collections.abc import Callable
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.io import CatalogProtocol, MemoryDataset
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from wildtext.common.errors import WildtextError
from wildtext.common.training.processes import is_writer
from wildtext.datasets import Model, Source, Workspace
from wildtext.datasets.plain import PlainFile
from wildtext.datasets.provenance import Origin, Provenance
from wildtext.datasets.stored import Stored
from wildtext.workflow.config import SAMPLE
from wildtext.workflow.graph import is_parameter
from wildtext.workflow.hooks.base import NodeEndHook
from wildtext.workflow.lineage import (
    datasets_of,
    find_mismatch,
    on_disk,
    outdated_options,
    planned_provenance,
    stored,
)

logger = logging.getLogger(__name__)


class ProvenanceHook(NodeEndHook):
    def __init__(self, current_run: Callable[[], Origin | None]) -> None:
        super().__init__()
        self._current_run = current_run
        self._planned: dict[str, tuple[Provenance, float]] = {}

    @hook_impl(tryfirst=True)
    def before_pipeline_run(self, pipeline: Pipeline, catalog: CatalogProtocol) -> None:
        """Find a missing input now, and not after an hour's training."""
        inputs = sorted(pipeline.inputs())
        for name in (name for name in inputs if name not in catalog):
            place = "set in conf/" if is_parameter(name) else "in the catalog"
            raise WildtextError(f"a node takes {name}, which is not {place}{_maker(name)}")
        for source in datasets_of(Source, inputs, catalog).values():
            source.locate()
        for name in inputs:
            if (found := on_disk(name, catalog)) and not found.optional and not found.exists():
                raise WildtextError(f"{name} has not been made in this environment{_maker(name)}")

    @hook_impl(tryfirst=True)
    def before_node_run(self, node: Node, catalog: CatalogProtocol) -> dict[str, Any]:
        if mismatch := find_mismatch(node, catalog):
            env = self.context.config_loader.environment
            option = "" if env == SAMPLE else f" --env {env}"
            remedy = f"wildtext stale {node.namespace}{option} --run"
            raise WildtextError(f"{mismatch}; `{remedy}` brings them up to date")
        replaced: dict[str, Any] = dict.fromkeys(outdated_options(node, catalog))
        if replaced:
            logger.warning("Left out, as made from earlier data: %s", ", ".join(replaced))

        provenance, resumed_seconds = planned_provenance(node, catalog), 0.0
        provenance.run = self._current_run()
        for name, workspace in self._workspaces(node, catalog).items():
            replaced[name], resumed_seconds = workspace.open(provenance.recipe)
        if not is_writer():
            for name in datasets_of(Stored, node.outputs, catalog):
                catalog[name] = MemoryDataset(copy_mode="assign")
        self._planned[node.name] = provenance, time.monotonic() - resumed_seconds
        return replaced

    @hook_impl
    def before_dataset_saved(self, dataset_name: str, node: Node) -> None:
        if isinstance(output := on_disk(dataset_name, self.catalog), Stored):
            output.next_provenance = provenance = self._provenance(node)
            if isinstance(output, Model):
                provenance.training = {**provenance.training, node.name: provenance.seconds}

    def node_ended(self, node: Node) -> None:
        for output in stored(node.outputs, self.catalog).values():
            if isinstance(output, PlainFile):
                output.record(self._provenance(node))
        for workspace in self._workspaces(node, self.catalog).values() if is_writer() else ():
            workspace.clear(node.name)

    def _provenance(self, node: Node) -> Provenance:
        provenance, started = self._planned[node.name]
        return provenance.model_copy(update={"seconds": round(time.monotonic() - started, 3)})

    @staticmethod
    def _workspaces(node: Node, catalog: CatalogProtocol) -> dict[str, Workspace]:
        found = datasets_of(Workspace, node.inputs, catalog).items()
        return {name: workspace for name, workspace in found if not workspace.keep}


def _maker(dataset: str) -> str:
    makers = [name for name, pipeline in pipelines.items() if dataset in pipeline.all_outputs()]
    return f"; the pipeline {makers[0]} makes it" if makers else ""
