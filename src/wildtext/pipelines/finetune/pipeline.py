from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.finetune.matcher_nodes import matcher_nodes
from wildtext.pipelines.finetune.nodes import fit_char_bert, fit_contrastive, fit_naive_bayes

CORPUS = ["partition", "cleaning_rules"]


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                fit_char_bert,
                [
                    "char_bert_encoder",
                    *CORPUS,
                    "params:classifier",
                    "params:seed",
                    "char_bert_workspace",
                ],
                "char_bert_model",
                name="fit_char_bert",
            ),
            Node(
                fit_contrastive,
                [
                    "char_bert_encoder",
                    "char_bert_model",
                    *CORPUS,
                    "params:contrastive",
                    "params:seed",
                    "contrastive_workspace",
                ],
                "char_bert_contrastive_model",
                name="fit_contrastive",
            ),
            Node(
                fit_naive_bayes,
                [*CORPUS, "params:naive_bayes"],
                "naive_bayes_model",
                name="fit_naive_bayes",
            ),
            *matcher_nodes(),
        ]
    )
