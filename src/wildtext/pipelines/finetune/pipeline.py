from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.finetune.matcher_nodes import matcher_nodes
from wildtext.pipelines.finetune.nodes import fit_char_bert, fit_contrastive, fit_naive_bayes
from wildtext.workflow.undrawn import undrawn


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                undrawn(fit_char_bert, workspace="char_bert_workspace"),
                ["char_bert_encoder", "partition", "params:classifier", "params:seed"],
                "char_bert_model",
                name="fit_char_bert",
            ),
            Node(
                undrawn(fit_contrastive, workspace="contrastive_workspace"),
                [
                    "char_bert_encoder",
                    "char_bert_model",
                    "partition",
                    "params:contrastive",
                    "params:seed",
                ],
                "char_bert_contrastive_model",
                name="fit_contrastive",
            ),
            Node(
                fit_naive_bayes,
                ["partition", "params:naive_bayes"],
                "naive_bayes_model",
                name="fit_naive_bayes",
            ),
            *matcher_nodes(),
        ]
    )
