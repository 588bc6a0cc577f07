from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.product_noise import nodes


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                nodes.read_sets,
                ["product_files", "params:product_data"],
                "product_titles",
                name="read_sets",
            ),
            Node(
                nodes.run_cells,
                [
                    "product_titles",
                    "glove_file",
                    "product_store",
                    "params:product_grid",
                    "params:product_study",
                ],
                ["product_cells", "product_sets", "product_class_noise"],
                name="run_cells",
            ),
            Node(
                nodes.report,
                [
                    "product_cells",
                    "product_sets",
                    "product_class_noise",
                    "glove_file",
                    "params:product_study",
                ],
                ["product_results", "product_summary", "product_report"],
                name="report",
            ),
        ]
    )
