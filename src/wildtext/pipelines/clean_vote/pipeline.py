from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.clean_vote.auditing import audit_labels
from wildtext.pipelines.clean_vote.changes import describe_changes
from wildtext.pipelines.clean_vote.nodes import clean, score_labels, vote

WORKSPACE = "clean_vote_workspace"
ENGINE = ("params:engine", "params:compute", WORKSPACE)
INGESTED = ("mentions", "multi_mentions", "given_splits")


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                clean,
                [*INGESTED, "params:cleaning", *ENGINE],
                [*(f"cleaned_{name}" for name in INGESTED), "rewriting_rules"],
                name="clean",
            ),
            Node(score_labels, ["cleaned_mentions", *ENGINE], "votes", name="score_labels"),
            Node(
                audit_labels,
                ["votes", "params:voting", "params:audit", "params:seed"],
                "label_issues",
                name="audit_labels",
            ),
            Node(
                vote,
                ["cleaned_mentions", "votes", "label_issues", "params:voting", *ENGINE],
                ["voted", "dropped"],
                name="vote",
            ),
            Node(
                describe_changes,
                ["voted", "voted_history", "institutions", WORKSPACE],
                "changes",
                name="describe_changes",
            ),
        ]
    )
