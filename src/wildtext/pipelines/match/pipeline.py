from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.match.nodes import label_strings


def create_pipeline() -> Pipeline:
    inputs = ["match_input", "match_model", "params:match"]
    engine = ["params:engine", "params:compute", "match_workspace"]
    return Pipeline([Node(label_strings, [*inputs, *engine], "matched", name="label_strings")])
