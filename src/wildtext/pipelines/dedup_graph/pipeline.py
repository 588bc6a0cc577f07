from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.dedup_graph.nodes import draw_figure2, find_components

COMPUTE = ("params:compute", "dedup_graph_workspace")


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                find_components,
                ["voted", "params:filtering", "params:seed", "params:engine", *COMPUTE],
                "components",
                name="find_components",
            ),
            Node(
                draw_figure2,
                ["components", "institutions", "params:figure2", *COMPUTE],
                "figure2",
                name="draw_figure2",
            ),
        ]
    )
