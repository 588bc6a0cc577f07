from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.evaluate import nodes
from wildtext.pipelines.evaluate.public_sets import score_public_sets
from wildtext.pipelines.finetune import pipeline as finetune

_HELD_OUT = ["partition", "osc_test", "osv_valid", "osv_test", "examples"]
_ABOUT_THE_CORPUS = ["funnel", "losses", "table3", "ingest_summary", "changes"]


def create_pipeline() -> Pipeline:
    made = finetune.create_pipeline().all_outputs()
    models = [name.removesuffix("_model") for name in made if name.endswith("_model")]
    inputs = ["matcher", "public_set_files"]
    public = Node(score_public_sets, inputs, "public_sets", name="score_public_sets")
    return Pipeline([*map(scoring, models), public])


def scoring(model: str) -> Node:
    """The node that scores the dataset `<model>_model`, and so gives it a row in the reports."""
    return Node(
        nodes.score,
        [f"{model}_model", *_HELD_OUT, "params:evaluation", "params:seed"],
        [f"{model}_scores", f"{model}_predictions"],
        name=f"score_{model}",
    )


def scored_models(pipeline: Pipeline) -> list[str]:
    scoring_nodes = (node for node in pipeline.nodes if node.func is nodes.score)
    return [node.outputs[0].removesuffix("_scores") for node in scoring_nodes]


def reporting(models: list[str]) -> Pipeline:
    """The reports on all these models, whichever of them have been run."""
    scores = {model: f"{model}_scores" for model in models}
    return Pipeline(
        [
            Node(
                nodes.gather,
                {"partition": "partition", "examples": "examples", **scores},
                ["results", "leaks"],
                name="gather",
            ),
            Node(nodes.judge_claims, "results", "claims_lotinsts", name="judge_claims"),
            Node(
                nodes.tabulate,
                ["results", "funnel"],
                ["metrics", "comparison", "summary"],
                name="tabulate",
            ),
            Node(
                nodes.report,
                [
                    "results",
                    "partition",
                    "institutions",
                    *_ABOUT_THE_CORPUS,
                    "public_sets",
                    "claims_lotinsts",
                ],
                ["figure3", "figure6", "report"],
                name="report",
            ),
        ]
    )
