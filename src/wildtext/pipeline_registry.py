"""The pipelines that `kedro run --pipeline=NAME` knows."""

import pkgutil
from importlib import import_module

from kedro.pipeline import Node, Pipeline

from wildtext import pipelines as package
from wildtext.pipelines.evaluate.pipeline import reporting, scored_models

CORPUS = ("mag_ingest", "clean_vote", "dedup_graph", "partition")
TRAINING = ("pretrain", "finetune")
LOTINSTS = (*CORPUS, *TRAINING, "evaluate")
OTHERS = ("baselines", "match", "product_noise")


def register_pipelines() -> dict[str, Pipeline]:
    # Kedro's `find_pipelines` would not look in the project's own src/wildtext/pipelines/.
    package.find_own_pipelines()
    names = [module.name for module in pkgutil.iter_modules(package.__path__) if module.ispkg]
    pipelines = {
        name: _stage(name, import_module(f"{package.__name__}.{name}.pipeline").create_pipeline())
        for name in names
    }
    # Every pipeline that scores a model ends in the same nodes, so all models share one report.
    models = {name: scored_models(pipeline) for name, pipeline in pipelines.items()}
    reports = _stage("evaluate", reporting([model for each in models.values() for model in each]))
    pipelines |= {name: pipelines[name] + reports for name in names if models[name]}

    pipelines["lotinsts"] = sum((pipelines[name] for name in LOTINSTS), Pipeline([]))
    default = sum((pipelines[name] for name in names if name not in OTHERS), Pipeline([]))
    return {**pipelines, "__default__": default}


def _stage(name: str, pipeline: Pipeline) -> Pipeline:
    """Tag the nodes and name them `<stage>.<node>`, which kedro viz draws as a group."""
    group = ["corpus"] if name in CORPUS else ["training"] if name in TRAINING else []
    nodes = [node.tag([*group, *_models_of(node)]) for node in pipeline.nodes]
    return Pipeline(nodes, namespace=name, prefix_datasets_with_namespace=False)


def _models_of(node: Node) -> list[str]:
    fitted = [name.removesuffix("_model") for name in node.outputs if name.endswith("_model")]
    return fitted + scored_models(Pipeline([node]))
