from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.partition import nodes
from wildtext.workflow.undrawn import undrawn

COMPUTE = "params:compute"
WORKSPACE = "partition_workspace"
GIVEN = "cleaned_given_splits"


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                undrawn(nodes.split, workspace=WORKSPACE),
                ["components", GIVEN, "params:partition", "params:seed", COMPUTE],
                "partition",
                name="split",
            ),
            Node(
                undrawn(nodes.mix_open_set, workspace=WORKSPACE),
                ["partition", GIVEN, "params:seed", COMPUTE],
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
                undrawn(nodes.summarise, workspace=WORKSPACE),
                ["mentions", "votes", "components", "partition", COMPUTE],
                ["table3", "funnel"],
                name="summarise",
            ),
            Node(
                undrawn(nodes.trace_examples, workspace=WORKSPACE),
                ["cleaned_mentions", "cleaned_multi_mentions", "components", "partition", COMPUTE],
                "examples",
                name="trace_examples",
            ),
        ]
    )
