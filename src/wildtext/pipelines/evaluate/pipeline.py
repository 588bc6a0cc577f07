from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.evaluate import nodes
from wildtext.pipelines.evaluate.public_sets import public_set_nodes
from wildtext.pipelines.finetune import pipeline as finetune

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


def reporting(stages: Pipeline) -> Pipeline:
    """The reports on every model that `stages` can score, whichever of them have been run."""
    scores = [node.outputs[0] for node in stages.nodes if node.func is nodes.score]
    return Pipeline(
        [
            Node(
                nodes.gather,
                {
                    "partition": "partition",
                    **{name.removesuffix("_scores"): name for name in scores},
                },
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
