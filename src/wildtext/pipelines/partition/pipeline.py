from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.partition import nodes

RESOURCES = ("params:compute", "partition_workspace")
GIVEN, SEED = "cleaned_given_splits", "params:seed"


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                nodes.split,
                ["components", GIVEN, "rewriting_rules", "params:partition", SEED, *RESOURCES],
                "partition",
                name="split",
            ),
            Node(
                nodes.mix_open_set,
                ["partition", GIVEN, SEED, *RESOURCES],
                "osc_test",
                name="mix_open_set",
            ),
            Node(
                nodes.pair_open_set,
                ["partition", GIVEN, "params:verification", SEED],
                ["osv_valid", "osv_test"],
                name="pair_open_set",
            ),
            Node(
                nodes.summarise,
                ["cleaned_mentions", "votes", "dropped", "components", "partition", *RESOURCES],
                ["table3", "funnel", "losses"],
                name="summarise",
            ),
            Node(
                nodes.trace_examples,
                [
                    "cleaned_mentions",
                    "cleaned_multi_mentions",
                    "components",
                    "partition",
                    *RESOURCES,
                ],
                "examples",
                name="trace_examples",
            ),
        ]
    )
