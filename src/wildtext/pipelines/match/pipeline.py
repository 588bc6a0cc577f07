from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.match.nodes import label_strings
from wildtext.workflow.undrawn import undrawn


def create_pipeline() -> Pipeline:
    inputs = ["match_input", "match_model", "params:match"]
    engine = ["params:engine", "params:compute"]
    label = undrawn(label_strings, workspace="match_workspace")
    return Pipeline([Node(label, [*inputs, *engine], "matched", name="label_strings")])
