from collections import Counter
from typing import Any

import pandas as pd
import pyarrow.compute as pc
from pyarrow.dataset import Dataset

from wildtext.common.errors import WildtextError
from wildtext.common.recording import record
from wildtext.evaluation import comparison, methods
from wildtext.evaluation.comparison import Results
from wildtext.evaluation.interface import NameClassifier
from wildtext.evaluation.scoring import Evaluation, HeldOut, Scores, score_model


def score(
    model: NameClassifier,
    partition: Dataset,
    osc_test: Dataset,
    osv_valid: Dataset,
    osv_test: Dataset,
    settings: Evaluation,
    seed: int,
) -> tuple[Scores, pd.DataFrame]:
    closed = [partition.filter(pc.field("split") == split) for split in ("valid", "test")]
    tables = (rows.to_table().to_pandas() for rows in (*closed, osc_test, osv_valid, osv_test))
    scores, predictions = score_model(model, HeldOut(*tables), settings, seed)
    record({f"{each.task}.{each.metric}.{each.subset}": each.value for each in scores.measures})
    record({"strings_per_second": scores.strings_per_second})
    return scores, predictions


def gather(partition: Dataset, after: object = None, **scores: Scores | None) -> dict[str, Any]:
    """Scores that were never made, or are outdated, arrive as None.

    Taking the partition ties the results to it, so that no report mixes them with a later one.
    `after` only makes this wait for the baselines, whose scores count even if they were cut short.
    """
    models = sorted(scores, key=methods.place)
    scored = {model: found for model in models if (found := scores[model])}
    if not scored:
        raise WildtextError("no model has been scored on this partition; run: wildtext stale --run")
    unscored = [model for model in models if model not in scored]
    return Results(scores=scored, unscored=unscored).model_dump()


def tabulate(gathered: dict, funnel: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    results = Results.model_validate(gathered)
    return (
        comparison.metrics_table(results, funnel),
        comparison.comparison_table(results),
        comparison.summary(results),
    )


def report(
    gathered: dict,
    partition: Dataset,
    institutions: Dataset,
    funnel: pd.DataFrame,
    table3: pd.DataFrame,
    ingest_summary: Dataset,
    dropped: Dataset,
    changes: str | None,
    public_sets: pd.DataFrame,
) -> tuple[Any, Any, str]:
    from wildtext.evaluation.figures import long_tail, open_set_roc
    from wildtext.evaluation.report import Corpus, html_report

    results = Results.model_validate(gathered)
    sizes = _counts(partition, "label")["strings"]
    figures = long_tail(sizes, synthetic=not results.sources), open_set_roc(results)
    names = dict(zip(*institutions.to_table(["id", "name"]).to_pydict().values(), strict=True))
    corpus = Corpus(
        funnel=funnel,
        table3=table3,
        ingested=ingest_summary.to_table().to_pandas(),
        dropped=_counts(dropped, "rule"),
        names=names,
        changes=changes,
    )
    page = html_report(results, corpus, *figures, public_sets)
    return *figures, page


def _counts(table: Dataset, column: str) -> pd.DataFrame:
    """How many rows have each value, the commonest first, read a batch at a time."""
    counts: Counter[str] = Counter()
    for batch in table.to_batches([column]):
        found = pc.value_counts(batch[column]).to_pylist()
        counts.update({each["values"]: each["counts"] for each in found})
    return pd.DataFrame(counts.most_common(), columns=[column, "strings"])
