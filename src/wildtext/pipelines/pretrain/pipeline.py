from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.pretrain.nodes import pretrain_char_bert
from wildtext.workflow.undrawn import undrawn

STRINGS = ["partition", "mentions", "multi_mentions"]
PRETRAINING_INPUTS = [*STRINGS, "params:char_bert", "params:pretraining", "params:seed"]


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                undrawn(pretrain_char_bert, workspace="pretraining_workspace"),
                PRETRAINING_INPUTS,
                "char_bert_encoder",
                name="pretrain_char_bert",
            )
        ]
    )
