"""Kedro's session, with a lock on the environment, staleness and one-line errors."""

from contextlib import nullcontext
from difflib import get_close_matches
from typing import Any

from kedro.framework.session import KedroSession
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node
from kedro.runner import ParallelRunner

from wildtext.common.errors import WildtextError
from wildtext.common.training.processes import is_writer
from wildtext.workflow.config import flatten, is_within
from wildtext.workflow.context import Context
from wildtext.workflow.failures import one_line_failures
from wildtext.workflow.graph import DEFAULT, find_pipeline, upstream_stages
from wildtext.workflow.lineage import in_memory, parameters_of
from wildtext.workflow.project import only_run
from wildtext.workflow.staleness import StaleRunner, stale_nodes, why_stale

_NODE_FILTERS = ("node_names", "from_nodes", "to_nodes")
_FILTERS = (*_NODE_FILTERS, "tags", "from_inputs", "to_outputs", "namespaces")


class Session(KedroSession):
    _context: Context | None = None

    def load_context(self) -> Context:
        """One context for the session, since reading and checking conf/ takes a while."""
        if self._context is None:
            self._context = super().load_context()  # type: ignore[assignment]
        return self._context  # type: ignore[return-value]

    def run(  # type: ignore[override]
        self,
        pipeline_name: str | None = None,
        pipeline_names: list[str] | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        if isinstance(options.get("runner"), ParallelRunner):
            raise WildtextError("the nodes use every core themselves; leave out --runner")
        names = [pipeline_name] if pipeline_name else pipeline_names or [DEFAULT]
        filters = {name: options[name] for name in _FILTERS if options.get(name)}
        whole = sum(map(find_pipeline, names), Pipeline([]))
        chosen = _filtered(whole, filters)
        if options.pop("only_missing_outputs", False):
            # Kedro checks only that outputs exist, and so keeps the results of old parameters.
            options["runner"] = StaleRunner()
        context = self.load_context()
        alone = only_run(context.project_path, context.config_loader.environment)
        with one_line_failures(), alone if is_writer() else nullcontext():
            if not filters and (first := self._prerequisites(chosen)):
                names = [*names, DEFAULT]
                options["node_names"] = [node.name for node in {*first, *chosen.nodes}]
            return super().run(pipeline_names=names, **options)

    def stale(self, name: str) -> dict[str, list[str]]:
        """The stale nodes of a pipeline and of the stages that it reads, with the reasons."""
        with one_line_failures():
            return stale_nodes(with_upstream(name), self.load_context().catalog)

    def refresh(self, name: str, runner: StaleRunner | None = None) -> None:
        """Rerun those of `stale` whose outputs would change."""
        nodes = [node.name for node in with_upstream(name).nodes]
        self.run(pipeline_names=[name, DEFAULT], node_names=nodes, runner=runner or StaleRunner())

    def _prerequisites(self, pipeline: Pipeline) -> list[Node]:
        """The nodes upstream that have never run, or that this run's --params are meant for.

        Only a pipeline that builds on `lotinsts` has them. A stage of it runs alone.
        """
        upstream = upstream_stages(pipeline)
        if not upstream.nodes or set(pipeline.nodes) <= set(find_pipeline("lotinsts").nodes):
            return []
        catalog = self.load_context().catalog
        overrides = flatten(self.store.get("runtime_params", {}))

        def is_needed(node: Node) -> bool:
            taken = parameters_of(node, catalog)
            if any(is_within(a, b) or is_within(b, a) for a in overrides for b in taken):
                return bool(why_stale(node, catalog))
            return any(
                name in pipeline.inputs() if in_memory(name, catalog) else not catalog.exists(name)
                for name in node.outputs
            )

        needed = [node.name for node in upstream.nodes if is_needed(node)]
        return upstream.from_nodes(*needed).nodes if needed else []


def with_upstream(name: str) -> Pipeline:
    pipeline = find_pipeline(name)
    return upstream_stages(pipeline) + pipeline


def _filtered(pipeline: Pipeline, filters: dict[str, Any]) -> Pipeline:
    known = [node.name for node in pipeline.nodes]
    if not known:
        raise WildtextError("this pipeline has no nodes yet; add them in its pipeline.py")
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
