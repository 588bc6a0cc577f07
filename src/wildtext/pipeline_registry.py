"""The pipelines that `kedro run --pipeline=NAME` knows."""

import pkgutil
from importlib import import_module
from pathlib import Path

from kedro.pipeline import Node, Pipeline

from wildtext import pipelines as folders
from wildtext.pipelines.changes import change_node
from wildtext.pipelines.evaluate.pipeline import gathering, reporting, scored_models

CORPUS = ("mag_ingest", "clean_vote", "dedup_graph", "partition")
TRAINING = ("pretrain", "finetune")
LOTINSTS = (*CORPUS, *TRAINING, "evaluate")
OTHERS = ("baselines", "match", "product_noise")


def register_pipelines() -> dict[str, Pipeline]:
    own = _owners_pipelines()
    found = {name: _create(name) for name in (*LOTINSTS, *OTHERS, *own)}
    found["clean_vote"] += Pipeline([change_node()])
    found["baselines"] += gathering(found["baselines"])
    models = scored_models(Pipeline(found.values()))
    pipelines = {name: _stage(name, pipeline, models) for name, pipeline in found.items()}

    # Every pipeline that scores a model ends in the same nodes, so they all meet in one table.
    scoring = ["evaluate", *(name for name in own if scored_models(found[name]))]
    drawn = scored_models(Pipeline([found[name] for name in scoring]))
    reports = _stage("evaluate", reporting(drawn, scored_models(found["baselines"])), models)
    for name in (*scoring, "baselines"):
        pipelines[name] += reports
    pipelines["lotinsts"] = Pipeline([pipelines[name] for name in LOTINSTS])
    return {**pipelines, "__default__": Pipeline([pipelines[name] for name in ("lotinsts", *own)])}


def _owners_pipelines() -> list[str]:
    """What `kedro pipeline create` made, in a checkout or in a project's own `wildtext` folder.

    Kedro's `find_pipelines` looks only inside the installed package.
    """
    # A folder with an __init__.py would be another copy of wildtext itself.
    roots = map(Path, pkgutil.extend_path([], "wildtext"))
    added = [str(root / "pipelines") for root in roots if not (root / "__init__.py").exists()]
    folders.__path__[1:] = added
    names = (module.name for module in pkgutil.iter_modules(folders.__path__) if module.ispkg)
    return sorted(set(names) - {*LOTINSTS, *OTHERS})


def _create(name: str) -> Pipeline:
    return import_module(f"wildtext.pipelines.{name}.pipeline").create_pipeline()


def _stage(name: str, pipeline: Pipeline, models: list[str]) -> Pipeline:
    """Tag the nodes and name them `<stage>.<node>`, which kedro viz draws as a group."""
    nodes = [node.tag(_tags(name, node, models)) for node in pipeline.nodes]
    return Pipeline(nodes, namespace=name, prefix_datasets_with_namespace=False)


def _tags(stage: str, node: Node, models: list[str]) -> list[str]:
    """`corpus` or `training` by the stage, and a model's name where it is fitted or scored."""
    groups = {"corpus": CORPUS, "training": TRAINING}
    return [
        *(tag for tag, stages in groups.items() if stage in stages),
        *(model for model in models if {f"{model}_model", f"{model}_scores"} & {*node.outputs}),
    ]
