from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.product_noise.data_nodes import read_sets, split_sets
from wildtext.pipelines.product_noise.noise_nodes import make_noise
from wildtext.pipelines.product_noise.report_nodes import (
    describe,
    judge_claims,
    report,
    score_cells,
)
from wildtext.pipelines.product_noise.training_nodes import train_cells

STUDY = "params:product_study"
EXPERIMENTS = [
    "product_splits",
    "glove_file",
    f"{STUDY}.classifiers",
    f"{STUDY}.encoder",
    "params:product_grid",
]


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                read_sets,
                ["product_files", "params:product_data"],
                "product_titles",
                name="read_sets",
            ),
            Node(
                split_sets,
                ["product_titles", f"{STUDY}.test_share", f"{STUDY}.split_seed"],
                "product_splits",
                name="split_sets",
            ),
            Node(
                make_noise,
                [*EXPERIMENTS, f"{STUDY}.noise", "product_store"],
                "product_noises",
                name="make_noise",
            ),
            Node(
                train_cells,
                [*EXPERIMENTS, f"{STUDY}.methods", "product_noises", "product_store"],
                "product_predictions",
                name="train_cells",
            ),
            Node(
                score_cells,
                "product_predictions",
                ["product_cells", "product_scores"],
                name="score_cells",
            ),
            Node(
                describe,
                ["product_splits", "product_noises"],
                ["product_sets", "product_class_noise"],
                name="describe",
            ),
            Node(judge_claims, "product_cells", "claims_product_noise", name="judge_claims"),
            Node(
                report,
                [
                    "product_cells",
                    "product_sets",
                    "product_class_noise",
                    "claims_product_noise",
                    "glove_file",
                    STUDY,
                ],
                ["product_results", "product_summary", "product_report"],
                name="report",
            ),
        ]
    )
