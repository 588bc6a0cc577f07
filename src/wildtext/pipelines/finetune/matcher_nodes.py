"""The matcher three ways: for daily use, and as two rows of the evaluation."""

from typing import Any

import duckdb
import pyarrow.dataset as ds
from kedro.pipeline import Node

from wildtext.matcher.rerank.settings import MatcherSettings


def matcher_nodes() -> list[Node]:
    settings = ["params:matcher", "params:training_seed"]
    return [
        Node(
            build_matcher,
            ["registry", "examples", "label_issues", *settings],
            "matcher",
            name="build_matcher",
        ),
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


def build_matcher(
    registry: ds.Dataset,
    examples: ds.Dataset,
    issues: ds.Dataset | None,
    settings: MatcherSettings,
    seed: int,
) -> Any:
    """The `matcher` row's kind of model, with the whole registry and all labelled strings."""
    from wildtext.matcher.index.sources import MOST_EXAMPLES
    from wildtext.matcher.matcher import Matcher
    from wildtext.matcher.train.reading import Row
    from wildtext.matcher.train.training import train_artifacts

    suspects = [] if issues is None else issues.to_table()["text"].to_pylist()
    with duckdb.connect() as database:
        database.register("examples", examples)
        commonest = database.sql(
            f"""
            select text, ids, "count" from examples
            where cleaned not in (select unnest($suspects::varchar[]))
            qualify row_number() over (partition by ids order by "count" desc, md5(text))
                <= {MOST_EXAMPLES}
            order by text, ids
            """,
            params={"suspects": suspects},
        ).to_arrow_table()
    rows = [Row(row["text"], "|".join(row["ids"]), row["count"]) for row in commonest.to_pylist()]
    return Matcher(train_artifacts(rows, registry.to_table(), settings, seed))


def fit_matcher(
    partition: ds.Dataset, settings: MatcherSettings, seed: int, registry: ds.Dataset | None = None
) -> Any:
    from wildtext.matcher.classifier import MatcherClassifier

    train = partition.to_table(["text", "label"], filter=ds.field("split") == "train")
    records = None if registry is None else registry.to_table()
    return MatcherClassifier.fit(train, records, settings, seed)
