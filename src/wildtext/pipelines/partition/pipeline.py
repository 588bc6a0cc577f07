from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.partition import nodes

COMPUTE = ("params:compute", "partition_workspace")
GIVEN = "cleaned_given_splits"


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                nodes.split,
                ["components", GIVEN, "params:partition", "params:seed", *COMPUTE],
                "partition",
                name="split",
            ),
            Node(
                nodes.mix_open_set,
                ["partition", GIVEN, "params:seed", *COMPUTE],
                "osc_test",
                name="mix_open_set",
            ),
            Node(
                nodes.pair_open_set,
                ["partition", GIVEN, "params:verification", "params:seed"],
                ["osv_valid", "osv_test"],
                name="pair_open_set",
            ),
            Node(
                nodes.summarise,
                ["mentions", "votes", "components", "partition", *COMPUTE],
                ["table3", "funnel"],
                name="summarise",
            ),
            Node(
                nodes.trace_examples,
                ["cleaned_mentions", "cleaned_multi_mentions", "components", "partition", *COMPUTE],
                "examples",
                name="trace_examples",
            ),
        ]
    )
