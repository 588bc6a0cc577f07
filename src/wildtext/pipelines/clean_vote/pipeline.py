from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.clean_vote.nodes import clean, score_labels, vote

ENGINE = ("params:engine", "params:compute", "clean_vote_workspace")


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                clean,
                ["mentions", "multi_mentions", "given_splits", "params:cleaning", *ENGINE],
                ["cleaned_mentions", "cleaned_multi_mentions", "cleaned_given_splits"],
                name="clean",
            ),
            Node(score_labels, ["cleaned_mentions", *ENGINE], "votes", name="score_labels"),
            Node(
                vote,
                ["cleaned_mentions", "votes", "params:voting", *ENGINE],
                ["voted", "dropped"],
                name="vote",
            ),
        ]
    )
