from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.evaluate import nodes
from wildtext.pipelines.evaluate.public_sets import public_set_nodes
from wildtext.pipelines.finetune import pipeline as finetune
from wildtext.workflow.undrawn import undrawn

_HELD_OUT = ["partition", "osc_test", "osv_valid", "osv_test"]
_ABOUT_THE_CORPUS = ["funnel", "table3", "ingest_summary", "dropped", "changes"]


def create_pipeline() -> Pipeline:
    made = finetune.create_pipeline().all_outputs()
    models = [name.removesuffix("_model") for name in made if name.endswith("_model")]
    return Pipeline([*map(scoring, models), *public_set_nodes()])


def scoring(model: str) -> Node:
    """All that it takes for the dataset `<model>_model` to join the evaluation and its reports."""
    return Node(
        nodes.score,
        [f"{model}_model", *_HELD_OUT, "params:evaluation", "params:seed"],
        [f"{model}_scores", f"{model}_predictions"],
        name=f"score_{model}",
    )


def scored_models(pipeline: Pipeline) -> list[str]:
    scoring_nodes = (node for node in pipeline.nodes if node.func is nodes.score)
    return [node.outputs[0].removesuffix("_scores") for node in scoring_nodes]


def gathering(baselines: Pipeline) -> Pipeline:
    """One dataset that stands in the graph for all the baselines' scores."""
    inputs = {"partition": "partition", **_scores(scored_models(baselines))}
    return Pipeline([Node(nodes.gather, inputs, "baseline_results", name="gather")])


def reporting(models: list[str], baselines: list[str]) -> Pipeline:
    """The reports on all these models, whichever of them have been run."""
    return Pipeline(
        [
            Node(
                undrawn(nodes.gather, **_scores(baselines)),
                {"partition": "partition", "after": "baseline_results", **_scores(models)},
                "results",
                name="gather",
            ),
            Node(
                nodes.tabulate,
                ["results", "funnel"],
                ["metrics", "comparison", "summary"],
                name="tabulate",
            ),
            Node(
                nodes.report,
                ["results", "partition", "institutions", *_ABOUT_THE_CORPUS, "public_sets"],
                ["figure3", "figure6", "report"],
                name="report",
            ),
        ]
    )


def _scores(models: list[str]) -> dict[str, str]:
    return {model: f"{model}_scores" for model in models}
