"""What a run stands for: the parameters behind its data, and every result that they still give."""

from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import CatalogProtocol
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from wildtext.common.errors import WildtextError
from wildtext.common.fingerprint import digest_of
from wildtext.datasets import ModelScores, Parquet, Report, Source
from wildtext.datasets.provenance import Input
from wildtext.workflow.graph import ancestry, family
from wildtext.workflow.lineage import datasets_of, parameters_of, stored
from wildtext.workflow.secrets import without_passwords
from wildtext.workflow.staleness import why_stale


class Outcome:
    """Made before the run, and asked once it has succeeded."""

    def __init__(self, pipeline: Pipeline, catalog: CatalogProtocol) -> None:
        self._pipeline, self._catalog = pipeline, catalog
        self._family = family(pipeline)
        self._is_stale: dict[Node, bool] = {}
        self.parameters = {
            **_parameters(self._family, catalog),
            **self._parameters_of_stale_inputs(),
            **_parameters(pipeline, catalog),
        }

    def scores(self) -> dict[str, float]:
        """Each as `<task>.<model>.<subset>.<metric>`."""
        scores: dict[str, float] = {}
        for name in sorted(self._family.all_outputs()):
            dataset = self._catalog.get(name)
            naming = (getattr(dataset, "metadata", None) or {}).get("scores")
            if isinstance(dataset, ModelScores) and self._holds(name):
                model = name.removesuffix("_scores")
                for each in dataset.load().measures:
                    scores[f"{each.task}.{model}.{each.subset}.{each.metric}"] = each.value
            elif naming and self._holds(name):
                scores |= _scores_in(self._catalog.load(name), naming)
        return scores

    def files(self) -> dict[str, Path]:
        """The reports, and the predictions that `wildtext compare` pairs."""
        names = sorted(self._family.all_outputs())
        reports = datasets_of(Report, names, self._catalog)
        files = {each.path.name: each.path for name, each in reports.items() if self._holds(name)}
        for scores in datasets_of(ModelScores, names, self._catalog):
            model = scores.removesuffix("_scores")
            for name, table in stored([f"{model}_predictions"], self._catalog).items():
                if self._holds(name):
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

    def _holds(self, name: str) -> bool:
        """Whether this run made the dataset, or would have made the same."""
        if not stored([name], self._catalog):
            return False
        return name in self._pipeline.all_outputs() or not any(map(self._stale, ancestry(name)))

    def _stale(self, node: Node) -> bool:
        if node not in self._is_stale:
            self._is_stale[node] = _is_stale(node, self._catalog, self.parameters)
        return self._is_stale[node]

    def _parameters_of_stale_inputs(self) -> dict[str, Any]:
        """Stored inputs may have been made with other parameters than today's."""
        inputs = stored(sorted(self._pipeline.inputs()), self._catalog)
        required = {name: dataset for name, dataset in inputs.items() if not dataset.optional}
        upstream = {node for name in required for node in ancestry(name)}
        if not any(_is_stale(node, self._catalog) for node in upstream):
            return {}
        return {
            key: value
            for each in required.values()
            for key, value in each.provenance.settings.items()
        }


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
