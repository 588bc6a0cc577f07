"""Says what each node made, and at the end shows the results and where the reports are."""

import logging
import os
import time

from kedro.framework.hooks import hook_impl
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from wildtext.datasets import Report
from wildtext.workflow.hooks.base import NodeEndHook
from wildtext.workflow.lineage import datasets_of, stored

logger = logging.getLogger(__name__)


class ProgressHook(NodeEndHook):
    @hook_impl(trylast=True)
    def before_pipeline_run(self, pipeline: Pipeline) -> None:
        self._order = [node.name for node in pipeline.nodes]
        self._started: dict[str, float] = {}
        self._reports: list[Report] = []

    @hook_impl(trylast=True)
    def before_node_run(self, node: Node) -> None:
        logger.info("[%d/%d] %s", self._order.index(node.name) + 1, len(self._order), node.name)
        self._started[node.name] = time.monotonic()

    def node_ended(self, node: Node) -> None:
        outputs = stored(node.outputs, self.catalog).items()
        made = ", ".join(name + _size(output.provenance.rows) for name, output in outputs)
        seconds = time.monotonic() - self._started[node.name]
        logger.info("        %.1f s%s", seconds, made and f": {made}")
        if not self.context.sweep_point:
            self._reports += datasets_of(Report, node.outputs, self.catalog).values()

    @hook_impl(tryfirst=True)
    def after_pipeline_run(self) -> None:
        for report in self._reports:
            if report.show and (text := report.latest.read_text(encoding="utf-8").rstrip()):
                print(f"\n{text}", flush=True)
        for report in self._reports:
            if report.latest.suffix == ".html":
                logger.info("\nReport: %s", os.path.relpath(report.latest))


def _size(rows: int | None) -> str:
    return "" if rows is None else f" ({rows:,} {'row' if rows == 1 else 'rows'})"
