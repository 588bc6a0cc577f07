"""The pipelines that `kedro run --pipeline=NAME` knows."""

from importlib import import_module

from kedro.pipeline import Pipeline

from wildtext.pipelines.changes import change_node
from wildtext.pipelines.evaluate.pipeline import reporting

LOTINSTS = (
    "mag_ingest",
    "clean_vote",
    "dedup_graph",
    "partition",
    "pretrain",
    "finetune",
    "evaluate",
)
OTHERS = ("baselines", "match", "product_noise")


def register_pipelines() -> dict[str, Pipeline]:
    pipelines = {name: _stage(name) for name in (*LOTINSTS, *OTHERS)}
    pipelines["clean_vote"] += _named("clean_vote", Pipeline([change_node()]))
    # Both pipelines end in the same nodes, so their models meet in one table.
    reports = _named("evaluate", reporting(pipelines["evaluate"] + pipelines["baselines"]))
    pipelines["evaluate"] += reports
    pipelines["baselines"] += reports
    pipelines["lotinsts"] = Pipeline([pipelines[name] for name in LOTINSTS])
    return {**pipelines, "__default__": pipelines["lotinsts"]}


def _stage(name: str) -> Pipeline:
    return _named(name, import_module(f"wildtext.pipelines.{name}.pipeline").create_pipeline())


def _named(stage: str, pipeline: Pipeline) -> Pipeline:
    """Name the nodes `<stage>.<node>`, which kedro viz draws as a group that folds."""
    return Pipeline(pipeline, namespace=stage, prefix_datasets_with_namespace=False)
