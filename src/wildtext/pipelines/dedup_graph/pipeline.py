from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.dedup_graph.nodes import draw_figure2, find_components
from wildtext.workflow.undrawn import undrawn

WORKSPACE = "dedup_graph_workspace"


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                undrawn(find_components, workspace=WORKSPACE),
                ["voted", "params:filtering", "params:seed", "params:engine", "params:compute"],
                "components",
                name="find_components",
            ),
            Node(
                undrawn(draw_figure2, workspace=WORKSPACE),
                ["components", "institutions", "params:figure2", "params:compute"],
                "figure2",
                name="draw_figure2",
            ),
        ]
    )
