from collections import Counter
from typing import Any

import pandas as pd
import pyarrow.compute as pc
from pyarrow.dataset import Dataset

from wildtext.charbert.name_model import NameModel
from wildtext.common.errors import WildtextError
from wildtext.common.recording import record
from wildtext.corpus.institutions import names_by_id
from wildtext.evaluation import comparison, methods
from wildtext.evaluation.claims import lotinsts_claims
from wildtext.evaluation.comparison import Results
from wildtext.evaluation.interface import NameClassifier
from wildtext.evaluation.scoring import Evaluation, HeldOut, Scores, score_model
from wildtext.pipelines.evaluate.leaks import find_leaks
from wildtext.pipelines.pretrain.inputs import corpus_rules


def score(
    model: NameClassifier,
    partition: Dataset,
    osc_test: Dataset,
    osv_valid: Dataset,
    osv_test: Dataset,
    examples: Dataset,
    settings: Evaluation,
    seed: int,
) -> tuple[Scores, pd.DataFrame]:
    if (
        isinstance(model, NameModel)
        and model.rules.rewriting() != corpus_rules(partition).rewriting()
    ):
        raise WildtextError(
            f"{type(model).__name__} would not clean strings as its corpus was cleaned; "
            "its node must return model.trained_with(corpus_rules(partition))"
        )
    closed = [partition.filter(pc.field("split") == split) for split in ("valid", "test")]
    tables = (rows.to_table().to_pandas() for rows in (*closed, osc_test, osv_valid, osv_test))
    leaks = find_leaks(partition, examples)
    held_out = HeldOut(*tables).without(set(leaks["text"]))
    scores, predictions = score_model(model, held_out, settings, seed)
    scores.left_out = len(leaks)
    record({f"{each.task}.{each.metric}.{each.subset}": each.value for each in scores.measures})
    record({"strings_per_second": scores.strings_per_second})
    return scores, predictions


def gather(
    partition: Dataset, examples: Dataset, **scores: Scores | None
) -> tuple[dict[str, Any], pd.DataFrame]:
    """Scores that were never made, or are outdated, arrive as None.

    Taking the partition ties the results to it, so that no report mixes them with a later one.
    """
    models, leaks = sorted(scores, key=methods.place), find_leaks(partition, examples)
    # Scores that left out other strings, as under other shipped trees, are not comparable.
    scored = {m: found for m in models if (found := scores[m]) and found.left_out == len(leaks)}
    if not scored:
        raise WildtextError("no model has been scored on this partition; run: wildtext stale --run")
    unscored = [model for model in models if model not in scored]
    return Results(scores=scored, unscored=unscored).model_dump(), leaks


def judge_claims(gathered: dict) -> pd.DataFrame:
    return lotinsts_claims(Results.model_validate(gathered))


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
    losses: pd.DataFrame | None,
    table3: pd.DataFrame,
    ingest_summary: Dataset,
    changes: str | None,
    public_sets: pd.DataFrame,
    claims: pd.DataFrame,
) -> tuple[Any, Any, str]:
    from wildtext.evaluation.figures import long_tail, open_set_roc
    from wildtext.evaluation.report import Corpus, html_report

    results = Results.model_validate(gathered)
    sizes: Counter[str] = Counter()
    for batch in partition.to_batches(["label"]):
        sizes.update(batch["label"].to_pylist())
    figures = long_tail(list(sizes.values()), not results.sources), open_set_roc(results)
    ingested = ingest_summary.to_table().to_pandas()
    corpus = Corpus(ingested, funnel, losses, table3, names_by_id(institutions), changes)
    return *figures, html_report(results, corpus, *figures, public_sets, claims)
