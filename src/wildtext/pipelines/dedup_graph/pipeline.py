from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.dedup_graph.nodes import draw_figure2, find_components

RESOURCES = ("params:compute", "dedup_graph_workspace")


def create_pipeline() -> Pipeline:
    filtering = ["voted", "params:filtering", "params:seed", "params:engine", *RESOURCES]
    drawing = ["components", "institutions", "params:figure2", *RESOURCES]
    return Pipeline(
        [
            Node(find_components, filtering, "components", name="find_components"),
            Node(draw_figure2, drawing, "figure2", name="draw_figure2"),
        ]
    )
