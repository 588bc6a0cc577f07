"""Runs a pipeline at each point of a grid, beside the project's own outputs."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, CatalogProtocol
from kedro.pipeline.node import Node
from omegaconf import OmegaConf
from yaml import YAMLError

from wildtext.common.errors import WildtextError
from wildtext.workflow.config import is_within
from wildtext.workflow.failures import one_line_failures
from wildtext.workflow.lineage import current_recipe, entry_of, in_memory, on_disk, parameters_of
from wildtext.workflow.outcome import outputs_digest
from wildtext.workflow.project import only_run, sweeps_folder
from wildtext.workflow.secrets import without_secrets
from wildtext.workflow.session import Session, with_upstream
from wildtext.workflow.staleness import StaleRunner, why_stale
from wildtext.workflow.tracking.store import Store

logger = logging.getLogger(__name__)

MAX_POINTS = 1000
Point = dict[str, Any]


@dataclass(frozen=True)
class PointResult:
    point: Point
    run_id: str = ""
    scores: dict[str, float] = field(default_factory=dict)
    failure: str = ""

    @property
    def label(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.point.items())


class SweepRunner(StaleRunner):
    """Uses the project's outputs where they are current, and keeps all others in `folder`.

    There they lie under their node's fingerprint, where other points and later sweeps find them.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder

    def must_run(self, node: Node, catalog: CatalogProtocol) -> bool:
        if not why_stale(node, catalog):
            return False
        folder = self._folder / node.name / current_recipe(node, catalog).fingerprint()
        # `name@format` is Kedro's way to read one file as several datasets.
        files = {name.partition("@")[0] for name in node.outputs if not in_memory(name, catalog)}
        for name in [name for name in catalog if name.partition("@")[0] in files]:
            entry = dict(entry_of(name, catalog))
            key = "filepath" if "filepath" in entry else "path"
            entry[key] = (folder / name.partition("@")[0] / Path(entry[key]).name).as_posix()
            version = getattr(catalog[name], "resolve_save_version", lambda: None)()
            catalog[name] = AbstractDataset.from_config(name, entry, save_version=version)
            catalog.config_resolver.config[name] = entry  # type: ignore[attr-defined]
        return bool(why_stale(node, catalog))


def grid_points(axes: list[str]) -> list[Point]:
    """Every combination of the values in `KEY=V1,V2`, which are read as --params reads them."""
    grid: dict[str, list] = {}
    for axis in axes:
        key, _, text = (part.strip() for part in axis.partition("="))
        try:
            parsed = OmegaConf.from_dotlist([f"values=[{text}]"])
        except (YAMLError, ValueError) as error:
            raise WildtextError(f"cannot read the values in --grid {axis}") from error
        values = OmegaConf.to_container(parsed["values"])
        if not (key and values):
            raise WildtextError(f"--grid takes KEY=V1,V2, and was given {axis}")
        if key in grid:
            raise WildtextError(f"--grid names {key} twice; give all its values at once")
        grid[key] = list({repr(value): value for value in values}.values())
    if (size := prod(map(len, grid.values()))) > MAX_POINTS:
        raise WildtextError(f"the grid has {size:,} points, and the limit is {MAX_POINTS:,}")
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def sweep(
    name: str, points: list[Point], fixed: dict[str, Any], start: Callable[[dict], Session]
) -> Iterator[PointResult]:
    """Run each point that no earlier sweep finished. `start` makes a session with overrides."""
    overrides = [_overrides(fixed, point) for point in points]
    for point, values in zip(points, overrides, strict=True):
        context = start(values).load_context()
        _check(name, point, context.catalog)
    with only_run(context.project_path, context.config_loader.environment):
        for number, (point, values) in enumerate(zip(points, overrides, strict=True), 1):
            result = PointResult(without_secrets(point))
            logger.info("Point %d of %d: %s", number, len(points), result.label)
            session = start(values)
            try:
                with session, one_line_failures():
                    result = PointResult(result.point, *_run_point(name, result.label, session))
            except WildtextError as error:
                logger.error("        %s", error)
                result = PointResult(result.point, failure=str(error))
            yield result


def _overrides(fixed: dict[str, Any], point: Point) -> dict[str, Any]:
    merged = OmegaConf.create(fixed)
    for key, value in point.items():
        OmegaConf.update(merged, key, value)
    return OmegaConf.to_container(merged)  # type: ignore[return-value]


def _check(name: str, point: Point, catalog: CatalogProtocol) -> None:
    """Refuse now what would waste the sweep, or write over the project's own outputs."""
    pipeline = with_upstream(name)
    taken = [key for node in pipeline.nodes for key in parameters_of(node, catalog)]
    for key in point:
        if not any(is_within(key, other) or is_within(other, key) for other in taken):
            raise WildtextError(f"no node of {name} takes the parameter {key}")
    for output in sorted(pipeline.all_outputs()):
        if not (in_memory(output, catalog) or on_disk(output, catalog)):
            raise WildtextError(f"{output} is no local file, so a sweep would write over it")


def _run_point(name: str, label: str, session: Session) -> tuple[str, dict[str, float]]:
    """The id and scores of the point's run."""
    context, pipeline = session.load_context(), with_upstream(name)
    context.sweep_point, env = label, context.config_loader.environment
    runner, catalog = SweepRunner(sweeps_folder(context.project_path, env)), context.catalog
    store = Store(context.project_path)

    def find_run(condition: str) -> Any:
        finished = f"{condition} and attributes.status = 'FINISHED'"
        return next(iter(store.client.search_runs([store.experiment(env)], finished)), None)

    run = None
    if not any(runner.must_run(node, catalog) for node in pipeline.nodes):
        run = find_run(f"tags.point = '{outputs_digest(pipeline, catalog)}'")
    if run is None:
        session.refresh(name, runner)
        run = find_run(f"tags.version = '{session.session_id}'")
    return run.info.run_id, run.data.metrics
