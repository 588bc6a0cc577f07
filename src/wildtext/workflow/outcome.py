"""What a pipeline's run logs: the parameters behind its data, and every result that is current."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import CatalogProtocol
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from wildtext.common.errors import WildtextError
from wildtext.common.fingerprint import digest_of
from wildtext.datasets import ModelScores, Parquet, Report, Source
from wildtext.datasets.provenance import Input, Origin
from wildtext.workflow.graph import DEFAULT, ancestry, family, find_pipeline
from wildtext.workflow.lineage import datasets_of, parameters_of, stored
from wildtext.workflow.secrets import without_passwords
from wildtext.workflow.staleness import why_stale

logger = logging.getLogger(__name__)


class Outcome:
    """Create it before the run, and read the results once the run has succeeded."""

    def __init__(self, pipeline: Pipeline, catalog: CatalogProtocol) -> None:
        self._pipeline, self._catalog = pipeline, catalog
        self._family = family(pipeline)
        self._is_stale: dict[Node, bool] = {}
        configured = _parameters(self._family, catalog)
        earlier = self._parameters_of_stale_inputs()
        self.parameters = configured | earlier | _parameters(pipeline, catalog)
        if differing := [key for key in earlier if earlier[key] != configured.get(key)]:
            logger.warning(
                "Stored inputs were made with %s. `wildtext stale --run` brings them up to date.",
                "; ".join(f"{k}={earlier[k]!r}, not {configured.get(k)!r}" for k in differing),
            )

    def scores(self) -> dict[str, float]:
        """Each as `<task>.<model>.<subset>.<metric>`."""
        scores: dict[str, float] = {}
        for name in sorted(self._family.all_outputs()):
            dataset = self._catalog.get(name)
            naming = (getattr(dataset, "metadata", None) or {}).get("scores")
            if isinstance(dataset, ModelScores) and self._is_current(name):
                model = name.removesuffix("_scores")
                for each in dataset.load().measures:
                    scores[f"{each.task}.{model}.{each.subset}.{each.metric}"] = each.value
            elif naming and self._is_current(name):
                scores |= _scores_in(self._catalog.load(name), naming)
        return scores

    def files(self) -> dict[str, Path]:
        """The reports, and the predictions that `wildtext compare` pairs."""
        names = sorted(self._family.all_outputs())
        reports = datasets_of(Report, names, self._catalog)
        files = {
            each.path.name: each.path for name, each in reports.items() if self._is_current(name)
        }
        for scores in datasets_of(ModelScores, names, self._catalog):
            model = scores.removesuffix("_scores")
            for name, table in stored([f"{model}_predictions"], self._catalog).items():
                if self._is_current(name):
                    files[f"predictions/{model}.parquet"] = table.path / "part-0.parquet"
        return files

    def datasets(self) -> dict[str, Input]:
        """The sources and stored tables that the run read, and those that models are scored on."""
        scorers = [
            node
            for node in self._pipeline.nodes
            if datasets_of(ModelScores, node.outputs, self._catalog)
        ]
        names = sorted(self._pipeline.inputs().union(*(node.inputs for node in scorers)))
        found = {
            name: Input(version=str(table.path), digest=table.provenance.digest)
            for name, table in datasets_of(Parquet, names, self._catalog).items()
            if table.exists()
        }
        for name, source in datasets_of(Source, names, self._catalog).items():
            if source.locations():
                state = source.state()
                found[name] = Input(version=without_passwords(state.version), digest=state.digest)
        return found

    def origins(self) -> list[Origin]:
        """The runs that made the pipeline's stored inputs and outputs."""
        datasets = stored(sorted(self._pipeline.datasets()), self._catalog).values()
        return [run for dataset in datasets if (run := dataset.provenance.run)]

    def _is_current(self, name: str) -> bool:
        """Whether this run made the dataset, or would have made the same."""
        if not stored([name], self._catalog):
            return False
        return name in self._pipeline.all_outputs() or not any(map(self._stale, ancestry(name)))

    def _stale(self, node: Node) -> bool:
        if node not in self._is_stale:
            self._is_stale[node] = _is_stale(node, self._catalog, self.parameters)
        return self._is_stale[node]

    def _parameters_of_stale_inputs(self) -> dict[str, Any]:
        """The parameters that made the stored inputs, if those are not up to date."""
        inputs = stored(sorted(self._pipeline.inputs()), self._catalog)
        # The baselines' scores are optional inputs, and reports leave them out once outdated.
        default = find_pipeline(DEFAULT).all_outputs()
        used = [name for name in inputs if name in default or not inputs[name].optional]
        upstream = Pipeline({node for name in used for node in ancestry(name)})
        if not any(_is_stale(node, self._catalog) for node in upstream.nodes):
            return {}
        made_with: dict[str, Any] = {}
        for name in sorted(used, key=lambda name: not inputs[name].optional):
            made_with |= inputs[name].provenance.settings
        # A key that a known group lacked, such as a rule added since, had no value.
        groups = {key.partition(".")[0] for key in made_with}
        keys = [
            key for key in _parameters(upstream, self._catalog) if key.partition(".")[0] in groups
        ]
        return dict.fromkeys(keys) | {key: value for key, value in made_with.items() if value != {}}


def outputs_digest(pipeline: Pipeline, catalog: CatalogProtocol) -> str:
    """Equal for two runs with the same parameters that end in the very same stored outputs."""
    outputs = stored(sorted(pipeline.all_outputs()), catalog).values()
    return digest_of([_parameters(pipeline, catalog), [str(each.path) for each in outputs]])


def _is_stale(node: Node, catalog: CatalogProtocol, parameters: dict | None = None) -> bool:
    try:
        return bool(why_stale(node, catalog, parameters))
    except WildtextError:  # such as a source that has gone, which this run does not need
        return True


def _parameters(pipeline: Pipeline, catalog: CatalogProtocol) -> dict[str, Any]:
    return {k: v for node in pipeline.nodes for k, v in parameters_of(node, catalog).items()}


def _scores_in(table: pd.DataFrame, naming: bool | str) -> dict[str, float]:
    """A table has a row for each score, or a row for each `naming` and a column for each metric."""
    if naming is True:
        rows = table.itertuples()
        return {f"{row.task}.{row.model}.{row.subset}.{row.metric}": row.value for row in rows}
    return {
        f"{str(naming).format(**row)}.{metric}": row[metric]
        for row in table.to_dict("records")
        for metric in table.select_dtypes("number")
    }
