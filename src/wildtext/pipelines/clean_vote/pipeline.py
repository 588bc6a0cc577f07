from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.clean_vote.auditing import audit_labels
from wildtext.pipelines.clean_vote.nodes import clean, score_labels, vote
from wildtext.workflow.undrawn import undrawn

ENGINE = ("params:engine", "params:compute")
WORKSPACE = "clean_vote_workspace"


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                undrawn(clean, workspace=WORKSPACE),
                ["mentions", "multi_mentions", "given_splits", "params:cleaning", *ENGINE],
                ["cleaned_mentions", "cleaned_multi_mentions", "cleaned_given_splits"],
                name="clean",
            ),
            Node(
                undrawn(score_labels, workspace=WORKSPACE),
                ["cleaned_mentions", *ENGINE],
                "votes",
                name="score_labels",
            ),
            Node(
                audit_labels,
                ["votes", "params:voting", "params:audit", "params:seed"],
                "label_issues",
                name="audit_labels",
            ),
            Node(
                undrawn(vote, workspace=WORKSPACE),
                ["cleaned_mentions", "votes", "label_issues", "params:voting", *ENGINE],
                ["voted", "dropped"],
                name="vote",
            ),
        ]
    )
