from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.pretrain.nodes import pretrain_char_bert

STRINGS = ["partition", "mentions", "multi_mentions"]
PRETRAINING_INPUTS = [*STRINGS, "params:char_bert", "params:pretraining", "params:training_seed"]


def create_pipeline() -> Pipeline:
    inputs = [*PRETRAINING_INPUTS, "pretraining_workspace"]
    node = Node(pretrain_char_bert, inputs, "char_bert_encoder", name="pretrain_char_bert")
    return Pipeline([node])
