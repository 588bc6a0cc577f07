from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.mag_ingest.nodes import count_mentions, generate_sample

INGESTED = (
    "registry",
    "institutions",
    "mentions",
    "multi_mentions",
    "given_splits",
    "rejects",
    "ingest_summary",
)


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                generate_sample,
                ["params:sample", "params:seed"],
                "sample_dump",
                name="generate_sample",
            ),
            Node(
                count_mentions,
                [
                    *("raw_mentions", "raw_registry", "sample_dump", "params:ingest"),
                    *("params:engine", "params:compute", "ingest_workspace"),
                ],
                {name: name for name in INGESTED},
                name="count_mentions",
            ),
        ]
    )
