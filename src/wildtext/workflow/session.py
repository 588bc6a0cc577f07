"""Runs of only what is stale, and failures whose cause is one line."""

import logging
from difflib import get_close_matches
from typing import Any

from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.io import CatalogProtocol, DatasetError
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node
from kedro.runner import ParallelRunner, SequentialRunner

from wildtext.common.errors import WildtextError
from wildtext.datasets import Source
from wildtext.workflow.config import flatten, is_within
from wildtext.workflow.context import PREFIX
from wildtext.workflow.lineage import datasets_of
from wildtext.workflow.staleness import stale_nodes, why_stale

logger = logging.getLogger(__name__)

_NODE_FILTERS = ("node_names", "from_nodes", "to_nodes")
_FILTERS = (*_NODE_FILTERS, "tags", "from_inputs", "to_outputs", "namespaces")


class StaleRunner(SequentialRunner):
    """Judges each node when its turn comes, so a change stops where it alters no output."""

    @property
    def _logger(self) -> logging.Logger:
        # Keeps Kedro's own lines under its name, and so at the level that logging.yml gives it.
        return logging.getLogger(SequentialRunner.__module__)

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
        logger.info("Reran %d of %d nodes.", ran, len(pipeline.nodes))


class Session(KedroSession):
    def run(  # type: ignore[override]
        self,
        pipeline_name: str | None = None,
        pipeline_names: list[str] | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        if isinstance(options.get("runner"), ParallelRunner):
            raise WildtextError("the nodes use every core themselves; leave out --runner")
        names = [pipeline_name] if pipeline_name else pipeline_names or ["__default__"]
        filters = {name: options[name] for name in _FILTERS if options.get(name)}
        chosen = _filtered(sum(map(_find_pipeline, names), Pipeline([])), filters)
        if options.pop("only_missing_outputs", False):
            # Kedro checks only that outputs exist, and so keeps the results of old parameters.
            options["runner"] = StaleRunner()
        if names == ["baselines"] and not filters and (first := self._prerequisites(chosen)):
            names = ["baselines", "lotinsts"]
            options["node_names"] = [node.name for node in {*first, *chosen.nodes}]
        try:
            return super().run(pipeline_names=names, **options)
        except DatasetError as error:
            if cause := _plain_cause(error):
                raise cause from error
            raise

    def stale(self, name: str) -> dict[str, list[str]]:
        """The stale nodes of a pipeline and of the stages that it reads, with the reasons."""
        pipeline = _find_pipeline(name)
        return stale_nodes(_upstream(pipeline) + pipeline, self.load_context().catalog)

    def refresh(self, name: str) -> None:
        """Rerun those of `stale` whose outputs would change."""
        pipeline = _find_pipeline(name)
        upstream = _upstream(pipeline)
        self.run(
            pipeline_names=[name, "lotinsts"] if upstream.nodes else [name],
            node_names=[node.name for node in (upstream + pipeline).nodes],
            runner=StaleRunner(),
        )

    def _prerequisites(self, pipeline: Pipeline) -> list[Node]:
        """The nodes upstream that have never run, or that this run's --params are meant for."""
        catalog, upstream = self.load_context().catalog, _upstream(pipeline)
        overrides = flatten(self.store.get("runtime_params", {}))

        def is_needed(node: Node) -> bool:
            groups = [name.removeprefix(PREFIX) for name in node.inputs if name.startswith(PREFIX)]
            sources = datasets_of(Source, node.inputs, catalog).values()
            groups += [source.parameter for source in sources]
            if any(is_within(key, group) for key in overrides for group in groups):
                return bool(why_stale(node, catalog))
            return not all(catalog.exists(name) for name in node.outputs)

        needed = [node.name for node in upstream.nodes if is_needed(node)]
        return upstream.from_nodes(*needed).nodes if needed else []


def _find_pipeline(name: str) -> Pipeline:
    if name not in pipelines:
        known = [known for known in pipelines if known != "__default__"]
        raise WildtextError(f"there is no pipeline {name}; choose {', '.join(known)}")
    return pipelines[name]


def _upstream(pipeline: Pipeline) -> Pipeline:
    """The stages of `lotinsts` that lead to a pipeline's inputs."""
    lotinsts = pipelines["lotinsts"]
    inputs = pipeline.inputs() & lotinsts.all_outputs()
    stages = {node.namespace for node in lotinsts.to_outputs(*inputs).nodes} if inputs else set()
    return Pipeline([node for node in lotinsts.nodes if node.namespace in stages])


def _filtered(pipeline: Pipeline, filters: dict[str, Any]) -> Pipeline:
    known = [node.name for node in pipeline.nodes]
    for name in (name for option in _NODE_FILTERS for name in filters.get(option, ())):
        if name not in known:
            close = get_close_matches(name, known, n=1, cutoff=0.3)
            hint = f"; did you mean {close[0]}?" if close else ""
            raise WildtextError(f"this pipeline has no node {name}{hint}")
    others = dict(filters)
    try:
        return pipeline.filter(node_namespaces=others.pop("namespaces", None), **others)
    except ValueError as error:
        raise WildtextError(" ".join(str(error).split())) from error


def _plain_cause(error: BaseException | None) -> WildtextError | None:
    """What Kedro has wrapped, if it is a user's mistake or the disk's fault."""
    while error and not isinstance(error, WildtextError | OSError):
        error = error.__cause__
    return WildtextError(str(error)) if error else None
