"""Runs of only what is stale, and failures whose cause is one line."""

import logging
from difflib import get_close_matches
from typing import Any

from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.io import CatalogProtocol, DatasetError
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node
from kedro.runner import SequentialRunner

from wildtext.datasets import Source
from wildtext.datasets.stored import Stored
from wildtext.errors import WildtextError
from wildtext.workflow.config import flatten, is_within
from wildtext.workflow.context import PREFIX
from wildtext.workflow.staleness import datasets_of, why_stale

logger = logging.getLogger(__name__)

_FILTERS = (
    "tags",
    "node_names",
    "from_nodes",
    "to_nodes",
    "from_inputs",
    "to_outputs",
    "namespaces",
)


class StaleRunner(SequentialRunner):
    """Judges each node when its turn comes, so a change stops where it alters no output."""

    def _run(
        self,
        pipeline: Pipeline,
        catalog: CatalogProtocol,
        hook_manager: Any = None,
        run_id: str | None = None,
    ) -> None:
        ran = 0
        for node in pipeline.nodes:
            if why_stale(node, catalog):
                super()._run(Pipeline([node]), catalog, hook_manager, run_id)
                ran += 1
        logger.info("Ran %d of %d nodes; the rest were up to date.", ran, len(pipeline.nodes))


class Session(KedroSession):
    def run(  # type: ignore[override]
        self,
        pipeline_name: str | None = None,
        pipeline_names: list[str] | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        names = [pipeline_name] if pipeline_name else pipeline_names or ["__default__"]
        chosen = Pipeline([find_pipeline(name) for name in names])
        if options.pop("only_missing_outputs", False):
            # Kedro checks only that outputs exist, and so keeps the results of old parameters.
            options["runner"] = StaleRunner()
        if any(options.get(name) for name in _FILTERS):
            _check_filters(chosen, options)
        elif names == ["baselines"] and (first := self._prerequisites(chosen)):
            names = ["baselines", "lotinsts"]
            options["node_names"] = [node.name for node in (*first, *chosen.nodes)]
        try:
            return super().run(pipeline_names=names, **options)
        except DatasetError as error:
            cause = error.__cause__
            while cause and not isinstance(cause, WildtextError):
                cause = cause.__cause__
            if cause:
                raise cause from None
            raise

    def _prerequisites(self, pipeline: Pipeline) -> list[Node]:
        """The nodes upstream that have never run, or that this run's --params are meant for."""
        catalog, lotinsts = self.load_context().catalog, pipelines["lotinsts"]
        inputs = datasets_of(Stored, pipeline.inputs() & lotinsts.all_outputs(), catalog)
        upstream = lotinsts.to_outputs(*(name for name in inputs if not inputs[name].optional))
        overrides = flatten(self.store.get("runtime_params", {}))

        def is_needed(node: Node) -> bool:
            groups = [name.removeprefix(PREFIX) for name in node.inputs if name.startswith(PREFIX)]
            groups += [
                found.parameter for found in datasets_of(Source, node.inputs, catalog).values()
            ]
            if any(is_within(key, group) for key in overrides for group in groups):
                return bool(why_stale(node, catalog))
            return not all(catalog.exists(name) for name in node.outputs)

        needed = [node.name for node in upstream.nodes if is_needed(node)]
        return upstream.from_nodes(*needed).nodes if needed else []


def find_pipeline(name: str) -> Pipeline:
    if name not in pipelines:
        known = [known for known in pipelines if known != "__default__"]
        raise WildtextError(f"there is no pipeline {name}; choose {', '.join(known)}")
    return pipelines[name]


def _check_filters(pipeline: Pipeline, options: dict[str, Any]) -> None:
    known = [node.name for node in pipeline.nodes]
    for option in ("node_names", "from_nodes", "to_nodes"):
        for name in set(options.get(option) or ()) - set(known):
            close = get_close_matches(name, known, n=1, cutoff=0.3)
            hint = f"; did you mean {close[0]}?" if close else ""
            raise WildtextError(f"this pipeline has no node {name}{hint}")
