"""The matcher three ways: for daily use, and as two rows of the evaluation."""

from typing import Any

import duckdb
import pyarrow.dataset as ds
from kedro.pipeline import Node

from wildtext.matcher.choose.settings import MatcherSettings


def matcher_nodes() -> list[Node]:
    settings = ["params:matcher", "params:seed"]
    return [
        Node(build_matcher, ["registry", "examples"], "matcher", name="build_matcher"),
        Node(
            fit_matcher, ["partition", *settings, "registry"], "matcher_model", name="fit_matcher"
        ),
        Node(
            fit_matcher,
            ["partition", *settings],
            "matcher_strings_model",
            name="fit_matcher_strings",
        ),
    ]


def build_matcher(registry: ds.Dataset, examples: ds.Dataset) -> Any:
    """The whole registry with all labelled strings, so never scored on the partition."""
    from wildtext.matcher.index.sources import MOST_EXAMPLES
    from wildtext.matcher.matcher import Matcher

    with duckdb.connect() as database:
        database.register("examples", examples)
        commonest = database.sql(
            f"""
            select unnest(max_by(text, ("count", text), {MOST_EXAMPLES})) as text, ids
            from examples group by ids order by text, ids
            """
        ).to_arrow_table()
    return Matcher.build(registry.to_table(), commonest)


def fit_matcher(
    partition: ds.Dataset, settings: MatcherSettings, seed: int, registry: ds.Dataset | None = None
) -> Any:
    from wildtext.matcher.classifier import MatcherClassifier

    train = partition.to_table(["text", "label"], filter=ds.field("split") == "train")
    records = None if registry is None else registry.to_table()
    return MatcherClassifier.fit(train, records, settings, seed)
