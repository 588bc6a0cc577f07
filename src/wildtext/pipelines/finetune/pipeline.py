from collections.abc import Callable

from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.finetune.matcher_nodes import matcher_nodes
from wildtext.pipelines.finetune.nodes import fit_char_bert, fit_contrastive, fit_naive_bayes


def create_pipeline() -> Pipeline:
    classifier = ["partition", "params:classifier", "params:training_seed", "char_bert_workspace"]
    contrastive = [
        "partition",
        "params:contrastive",
        "params:training_seed",
        "contrastive_workspace",
    ]
    return Pipeline(
        [
            fitting("char_bert", fit_char_bert, ["char_bert_encoder", *classifier]),
            Node(
                fit_contrastive,
                ["char_bert_encoder", "char_bert_model", *contrastive],
                "char_bert_contrastive_model",
                name="fit_contrastive",
            ),
            fitting("naive_bayes", fit_naive_bayes, ["partition", "params:naive_bayes"]),
            *matcher_nodes(),
        ]
    )


def fitting(model: str, function: Callable, inputs: list[str]) -> Node:
    return Node(function, inputs, f"{model}_model", name=f"fit_{model}")
